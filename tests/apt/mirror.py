"""Builds a small signed Debian archive in the working folder and serves it on loopback.

It prints its port. The file `fault` says how .deb files are served, and `requests` lists those that were asked for.
A line on standard input names a .deb to withdraw from the archive.
"""

import hashlib
import http.server
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

# name, version, further control fields, postinst
PACKAGES = [
    ("tool", "1.0", "Source: kit\nDepends: libtool9 (= 1.0)\nRecommends: extra", "echo configured >/etc/tool"),
    ("tool", "1:2.0~rc1+b1", "Source: kit\nDepends: libtool9 (= 1:2.0~rc1+b1)\nRecommends: extra", "true"),
    ("libtool9", "1.0", "Source: kit", "true"),
    ("libtool9", "1:2.0~rc1+b1", "Source: kit", "true"),
    ("extra", "1", "Provides: helper", "true"),
    ("early", "1", "Pre-Depends: tool (= 1.0)", "cp /etc/tool /etc/early"),
    ("rival", "1", "Conflicts: tool", "true"),
    ("failing", "1", "Section: misc", "echo it went wrong >&2; exit 1"),
    ("slow", "1", "Section: misc", "touch /started; sleep 2"),
    ("hostname", "0.1", "Section: misc", "true"),
]


def run(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


def build(name, version, fields, postinst):
    tree = Path("trees", name + version)
    (tree / "DEBIAN").mkdir(parents=True)
    (tree / "usr/share").mkdir(parents=True)
    (tree / "usr/share" / f"{name}.version").write_text(version + "\n")
    control = f"Package: {name}\nVersion: {version}\nArchitecture: all\n{fields}\nMaintainer: x\nDescription: x\n"
    (tree / "DEBIAN/control").write_text(control)
    (tree / "DEBIAN/postinst").write_text(f"#!/bin/sh\n{postinst}\n")
    (tree / "DEBIAN/postinst").chmod(0o755)
    deb = Path(f"pool/{name}_{version.split(':')[-1]}_all.deb")
    run("dpkg-deb", "-Zgzip", "--root-owner-group", "--build", tree, deb)
    data = deb.read_bytes()
    return deb, f"{control}Filename: {deb}\nSize: {len(data)}\nSHA256: {hashlib.sha256(data).hexdigest()}\n\n"


def publish(stanzas):
    arch = run("dpkg", "--print-architecture").decode().strip()
    index = "".join(stanzas.values()).encode()
    for suite in (
        "bookworm",
        "bookworm-updates",
        "bookworm-security",
        "buster",
        "noble",
        "noble-updates",
        "noble-security",
    ):
        folder = Path("dists", suite)
        (folder / f"main/binary-{arch}").mkdir(parents=True, exist_ok=True)
        (folder / f"main/binary-{arch}/Packages").write_bytes(index)
        (folder / "Release").write_text(
            f"Codename: {suite}\nDate: Mon, 01 Jan 2024 00:00:00 UTC\nArchitectures: {arch}\nComponents: main\n"
            + ("Valid-Until: Tue, 02 Jan 2024 00:00:00 UTC\n" if suite == "buster" else "")
            + f"SHA256:\n {hashlib.sha256(index).hexdigest()} {len(index)} main/binary-{arch}/Packages\n"
        )
        (folder / "InRelease").write_bytes(run("gpg", "--clearsign", "--output", "-", folder / "Release"))
    run("gpgconf", "--kill", "gpg-agent")


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        del self.headers["If-Modified-Since"]
        if self.path.endswith(".deb"):
            with open("requests", "a") as log:
                print(self.path, file=log)
        super().do_GET()

    def copyfile(self, source, outputfile):
        data = source.read()
        fault = Path("fault").read_text() if "/tool_" in self.path else ""
        if fault == "wrong":
            data = data[::-1]
        outputfile.write(data[:100] if fault in ("cut", "stall") else data)
        outputfile.flush()
        if fault == "stall":
            time.sleep(60)

    def log_message(self, *_):
        pass


def main():
    os.environ["GNUPGHOME"] = str(Path("keys").absolute())
    Path("keys").mkdir(mode=0o700)
    Path("pool").mkdir()
    Path("fault").touch()
    Path("requests").touch()
    run("gpg", "--batch", "--passphrase", "", "--quick-generate-key", "test@example.invalid", "ed25519")
    Path("keyring.gpg").write_bytes(run("gpg", "--export"))
    stanzas = dict(build(*package) for package in PACKAGES)
    publish(stanzas)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    for line in sys.stdin:
        deb = Path("pool", line.strip())
        deb.unlink()
        del stanzas[deb]
        publish(stanzas)
        print("withdrawn", flush=True)


main()
