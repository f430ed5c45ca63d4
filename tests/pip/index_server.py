"""A package index on loopback, with made-up packages. It prints its port, and also writes the files into a folder.

/simple/ answers in JSON and /html/ in HTML without hashes or dates; /private/ wants a login; /changed/ serves other
bytes than it promises; /flaky/ breaks off each first download; /local/ links to a file of this machine; /down/ is out
of order; /apart/ is HTML that offers each wheel's metadata, and no wheel. Each path that is asked for goes to
asked.log.
"""

import hashlib
import io
import json
import sys
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])
FILES = {}

BACKEND = """
import json, os, socket, zipfile
def get_requires_for_build_wheel():
    return ["asked-late"]
def build_wheel(folder):
    import tool, asked_late
    saw = {"host": socket.gethostname(), "cards": [name for _, name in socket.if_nameindex()],
           "variables": dict(os.environ), "tool": tool.VERSION}
    with zipfile.ZipFile(folder + "/built-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("built.py", "SAW = " + json.dumps(saw))
        wheel.writestr("built-1.0.dist-info/METADATA", "Name: built\\nVersion: 1.0\\nRequires-Dist: base<2\\n")
    return "built-1.0-py3-none-any.whl"
"""


def publish(project, name, content, **facts):
    (FOLDER / name).write_bytes(content)
    hashes = {"sha256": hashlib.sha256(content).hexdigest()}
    entry = {"url": f"../files/{name}", "hashes": hashes, "size": len(content), "upload-time": "2020-01-01T00:00:00Z"}
    FILES.setdefault(project, []).append({**entry, **facts})


def wheel(name, version, *metadata, tag="py3-none-any", files=None, **facts):
    module, out = name.replace("-", "_"), io.BytesIO()
    head = "\n".join([f"Name: {name}", f"Version: {version}", *metadata, ""])
    members = {f"{module}.py": f"VERSION = {version!r}\n", f"{module}-{version}.dist-info/METADATA": head}
    with zipfile.ZipFile(out, "w") as archive:
        for path, text in {**members, **(files or {})}.items():
            archive.writestr(zipfile.ZipInfo(path), text)
    (FOLDER / f"{module}-{version}-{tag}.whl.metadata").write_text(head)
    publish(name, f"{module}-{version}-{tag}.whl", out.getvalue(), **facts)


def source(name, backend, requires, version="1.0", **facts):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for path, text in project(backend, requires).items():
            member = tarfile.TarInfo(f"{name}-{version}/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    publish(name, f"{name}-{version}.tar", out.getvalue(), **facts)


def zipped_source(name, files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path, text in files.items():
            member = zipfile.ZipInfo(f"{name}-1.0/{path}")
            member.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            archive.writestr(member, text)
    publish(name, f"{name}-1.0.zip", out.getvalue())


def project(backend, requires):
    system = f'[build-system]\nrequires = {json.dumps(requires)}\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    return {"pyproject.toml": system, "backend.py": backend}


def backend_for(name, code, needs=""):
    """The module that it builds holds whatever `code` leaves in `value`."""
    return f"""
import zipfile
def build_wheel(folder):
    {code}
    with zipfile.ZipFile(folder + "/{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("{name}.py", "VALUE = " + repr(value))
        wheel.writestr("{name}-1.0.dist-info/METADATA", "Name: {name}\\nVersion: 1.0\\n{needs}")
    return "{name}-1.0-py3-none-any.whl"
"""


def on(day):
    return {"upload-time": f"{day}T12:00:00Z"}


wheel("base", "1.0")
wheel("base", "1.10", **{"upload-time": "2021-06-01T23:59:00Z"})
wheel("base", "2.0", **{"upload-time": "2022-01-01T00:00:00Z"})
wheel("base", "2.1", yanked=True, **{"upload-time": "2023-01-01T00:00:00Z"})
wheel("base", "3.0rc1", **{"upload-time": "2024-01-01T00:00:00Z"})
wheel("app", "1.0", "Requires-Dist: base>=1", "Provides-Extra: Fast_Io", 'Requires-Dist: tool; extra == "Fast_Io"')
wheel("app", "2.0", "Requires-Dist: base>=2", 'Requires-Dist: absent; sys_platform == "win32"')
wheel("wrapper", "1.0", "Requires-Dist: app[fast-io]==1.0")
wheel("picky", "1.0", 'Requires-Dist: base; python_version < "3.8"', 'Requires-Dist: tool; python_version >= "3.8"')
wheel("picky", "2.0", "Requires-Python: >=4")
wheel("picky", "3.0", **{"requires-python": ">=4"})
wheel("picky", "4.0", tag="cp311-cp311-win_amd64")
wheel("picky", "5.0", tag="py3-none-manylinux_2_99_x86_64")
wheel("asked-late", "1.0")
wheel("setuptools", "999", files={"setuptools/__init__.py": "VERSION = '999'\n"})
wheel("escaping", "1.0", files={"../../outside": ""})
wheel(
    "tool",
    "1.0",
    files={
        "tool_cli.py": "def main():\n    print('entry point')\n",
        "tool-1.0.dist-info/entry_points.txt": "[console_scripts]\nTool-Run = tool_cli:main [extra]\n",
        "tool-1.0.data/scripts/tool-script": "#!python\nprint('script')\n",
        "tool-1.0.data/data/share/tool.txt": "data\n",
    },
)
for part in range(70):
    wheel(f"part{part}", "1.0", files={f"space/part{part}.py": ""})
wheel(
    "either",
    "1.0",
    'Requires-Dist: base; sys_platform == "linux" or extra == "fast"',
    'Requires-Dist: ?; extra == "odd"',
)
wheel("comma", "1.0")
wheel("comma", "2.0", **{"requires-python": ">=3.99,"})
wheel("comma", "3.0", "Requires-Python: >=3.99, ")
wheel("legacy", "1.0", "Requires-Dist: base (>dev)", "Requires-Dist: tool (>=0.5.*,!=2011k)")
wheel("garbled", "1.0", "Requires-Dist: base (=1)")
for build in ["1", "10", "2"]:
    wheel("rebuilt", "1.0", tag=f"{build}-py3-none-any")
for machine in ["x86_64", "aarch64"]:
    wheel("stable", "2.0", tag=f"cp37-abi3-linux_{machine}")
wheel("stable", "1.0")
wheel("modern", "1.0", "Requires-Dist: base>=1.5", "Requires-Dist: maker", **on("2023-01-01"))
wheel("aardvark", "1.0", "Requires-Dist: zebra", files={"both.py": "OWNER = 'aardvark'\n", "same.py": ""})
wheel("zebra", "1.0", files={"both.py": "OWNER = 'zebra'\n", "same.py": ""})
wheel("yak", "1.0", files={"both.py": "OWNER = 'yak'\n"})
wheel("frame", "1.0", "Requires-Dist: base", "Provides-Extra: plot")
wheel("frame", "2.0", "Requires-Dist: base<2", "Provides-Extra: plot")
wheel("frame", "3.0", "Requires-Dist: base", "Provides-Extra: plot", 'Requires-Dist: tool; extra == "plot"')
wheel("maker", "1.0")
wheel("maker", "2.0", **on("2021-01-01"))
wheel("maker", "3.0", "Requires-Dist: asked-late", **on("2022-01-01"))
wheel("maker", "4.0", "Requires-Dist: asked-late", **on("2023-01-01"))
source("built", BACKEND, ["tool"])
source("broken", "raise SystemExit('no compiler found')", ["tool"])
source("greedy", BACKEND, ["tool @ file:///etc/tool.whl"])
source("made", backend_for("made", "import maker; value = maker.VERSION"), ["maker"])
source("capped", backend_for("capped", "import maker; value = maker.VERSION"), ["maker<2"])
source("recent", backend_for("recent", "import maker; value = maker.VERSION"), ["maker"], **on("2022-06-01"))
FRAGILE = "import maker, sys\nif maker.VERSION >= '3': print('maker is too new'); sys.exit(7)\n"
source("fragile", FRAGILE + backend_for("fragile", "value = maker.VERSION", "Requires-Dist: tool"), ["maker"])
CONFIGURE = "import subprocess; value = subprocess.check_output('./configure').decode()"
zipped_source("zipped", {**project(backend_for("zipped", CONFIGURE), []), "configure": "#!/bin/sh\necho configured"})
zipped_source(
    "several",
    {
        f"parts/{name}/{path}": text
        for name in ["left", "right"]
        for path, text in project(backend_for(name, f"value = '{name}'"), []).items()
    },
)


class Handler(BaseHTTPRequestHandler):
    broken_off = set()

    def do_GET(self):
        kind, name, *rest = self.path.strip("/").split("/")
        with open(FOLDER / "asked.log", "a") as log:
            print(self.path, file=log)
        if kind == "down":
            return self.send_error(503)
        if kind == "apart" and self.path.endswith(".whl"):
            return self.send_error(500)
        if kind == "private" and self.headers.get("Authorization") != "Basic YW5uOmh1bnRlcjI=":
            return self.send_error(401)
        if name == "files":
            return self.send_file(kind, (FOLDER / rest[0]).read_bytes())
        if name not in FILES:
            return self.send_error(404)
        if kind == "apart":
            link = '<a href="{url}#sha256={hashes[sha256]}" data-core-metadata="true">file</a>'
            return self.send("".join(link.format(**file) for file in FILES[name]).encode(), "text/html")
        if kind in ("html", "local"):
            base = f"{FOLDER.as_uri()}/" if kind == "local" else "../files/"
            links = (f'<a href="{base}{Path(file["url"]).name}">file</a>' for file in FILES[name])
            return self.send("".join(links).encode(), "text/html")
        return self.send(json.dumps({"files": FILES[name]}).encode(), "application/vnd.pypi.simple.v1+json")

    def send_file(self, kind, content):
        first = kind == "flaky" and self.path not in self.broken_off
        self.broken_off.add(self.path)
        self.send(content + (b"!" if kind == "changed" else b""), "application/zip", 10 if first else None)

    def send(self, content, kind, cut=None):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:cut])

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
