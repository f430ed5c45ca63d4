"""reprobox beside the tools that people would otherwise use."""

from __future__ import annotations

import hashlib
import itertools
import os
import shlex
import shutil
import sys
from pathlib import Path

import upgrades
from harness import Bench, Row, duration, interleaved, remove, run, timed

HEADINGS = ["work", "reprobox", "peer", "its time", "ratio", "target"]
EXAMPLE = Path(__file__).resolve().parents[2] / "manifests/tcmalloc-unwind"


def compared(work: str, peer: str, ours: float, theirs: float, most: float) -> Row:
    return Row(
        [work, duration(ours), peer, duration(theirs), f"{ours / theirs:.3g}", f"≤ {most:.3g}"], ours / theirs <= most
    )


def bubblewrap(bench: Bench, *files_of_layers: str) -> list[str]:
    layers = [bench.layer_with(file) for file in ("usr/bin/apt-get", *files_of_layers)]
    lower = [word for layer in layers for word in ("--overlay-src", str(layer))]
    rest = "--tmp-overlay / --proc /proc --dev /dev --unshare-all --unshare-user --die-with-parent --clearenv"
    return ["bwrap", *lower, *rest.split()]


def warm_run(bench: Bench) -> Row:
    ours = bench.reprobox("run", bench.manifest(command=["true"]))
    run(ours)
    theirs = [*bubblewrap(bench), "/bin/true"]
    times = interleaved(200, lambda: timed(ours), lambda: timed(theirs))
    return compared("a warm `run` of `true`, record included", "bubblewrap", times[0], times[1], 1.6)


def repeat(bench: Bench) -> Row:
    ours = bench.reprobox("run", bench.manifest(command=["true"]), "--repeat", "200", "-j", "1")
    run(ours)
    theirs = ["sh", "-ec", 'for _ in $(seq 200); do "$@"; done', "-", *bubblewrap(bench), "/bin/true"]
    times = interleaved(5, lambda: timed(ours) / 200, lambda: timed(theirs) / 200)
    return compared("one trial of `--repeat 200 -j 1`", "bubblewrap", times[0], times[1], 0.65)


def conda_mix(bench: Bench) -> Row:
    """Each round runs a set of stored packages that was never put together before. The peer is spared its solver."""
    record = bench.record("run", bench.manifest(packages={"conda": ["python=3.11", "numpy"]}, command=["true"]))
    packages = record["lock"]["own"]["packages"]["conda"]
    prefix = bench.scratch / "prefix"
    create = ["micromamba", "create", "--quiet", "--yes", "--root-prefix", bench.work / "mamba", "--prefix", prefix]
    pins = ["{name}={version}={build}".format(**package) for package in packages]
    run([*create, "--channel", "conda-forge", "--no-deps", *pins])
    urls = [line for line in run(["micromamba", "env", "export", "--explicit", "-p", prefix]).split() if "://" in line]
    small = sorted((package for package in packages if package["name"].startswith("lib")), key=lambda p: p["size"])
    left_out_by_us, left_out_by_them = itertools.tee(small)

    def ours() -> float:
        left_out = next(left_out_by_us)
        record["lock"]["own"]["packages"]["conda"] = [package for package in packages if package is not left_out]
        return timed(bench.reprobox("run", bench.write("mix.json", **record)))

    def theirs() -> float:
        left_out = "/{name}-{version}-{build}.".format(**next(left_out_by_them))
        (bench.scratch / "mix.txt").write_text("\n".join(["@EXPLICIT", *(url for url in urls if left_out not in url)]))
        remove(prefix)
        return timed([*create, "--offline", "--file", bench.scratch / "mix.txt"])

    with bench.forgetting_layers():
        times = interleaved(3, ours, theirs)
    work = f"a new mix of {len(packages) - 1} stored conda packages, and a run in it"
    return compared(work, "`micromamba create`", times[0], times[1], 1 / 20)


def cold_root(bench: Bench) -> Row:
    """Both start from the same package files on disk."""
    record = bench.record("run", bench.manifest(command=["true"]))
    archive = bench.scratch / "archive"
    archive.mkdir()
    index = []
    for package in record["lock"]["own"]["root"]:
        file = Path(shutil.copy(bench.home / "blobs" / package["sha256"], archive / f"{package['name']}.deb"))
        file.chmod(0o644)
        sums = f"Size: {file.stat().st_size}\nSHA256: {hashlib.sha256(file.read_bytes()).hexdigest()}\n"
        index.append(f"Filename: ./{file.name}\n{sums}" + run(["dpkg-deb", "--field", file]))
    (archive / "Packages").write_text("\n".join(index))
    source = bench.write("root.json", **record)
    fresh = bench.scratch / "fresh"

    def ours() -> float:
        remove(fresh)
        shutil.copytree(bench.home / "blobs", fresh / "blobs", copy_function=os.link)
        return timed(bench.reprobox("run", source, "--offline"), env={**os.environ, "REPROBOX_HOME": str(fresh)})

    def theirs() -> float:
        remove(fresh)
        # As root it mounts /proc and /dev in the target, and a kill must not leave those for the next removal.
        apart, target = (["unshare", "--mount"], fresh) if os.geteuid() == 0 else ([], Path("/dev/null"))
        options = ["--variant=apt", "--hook-dir=/usr/share/mmdebstrap/hooks/merged-usr"]
        return timed([*apart, "mmdebstrap", *options, "", target, f"deb [trusted=yes] copy://{archive} ./"])

    times = interleaved(2, ours, theirs)
    return compared("a cold Debian root, downloads aside", "mmdebstrap", times[0], times[1], 1)


def tcmalloc(bench: Bench) -> Row:
    example = bench.record("show", EXAMPLE / "manifest.yaml")["manifest"]
    del example["baseline"]
    example["files"] = {name: name for name in ("host.c", "plugin.cpp")}
    for name in example["files"]:
        shutil.copy(EXAMPLE / name, bench.scratch)
    variables = {f"{letter}_SETTING_{number}": "1" for letter in "CHMRW" for number in range(20)}
    variables = dict(sorted([*list(variables.items())[:99], ("LD_PRELOAD", "libtcmalloc.so.4")]))
    manifest = bench.write("manifest.yaml", **{**example, "env": variables})
    bench.record("run", manifest, status=1)
    # The time includes the extra confirmations. The count of trials does not, since picire confirms nothing.
    found = bench.record("run", manifest, "--confirm", "0", status=1)["bisect"]
    assert [delta["id"] for cause in found["causes"] for delta in cause] == ["env:LD_PRELOAD"], found

    listing, test, tally, out = (bench.scratch / name for name in ("variables", "test.sh", "tally", "out"))
    listing.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    sandbox = shlex.join([*bubblewrap(bench, "usr/bin/g++", "work/plugin.so"), "--chdir", "/work"])
    test.write_text(f'#!/bin/sh\necho >>{tally}\n{sandbox} /usr/bin/env $(cat "$1") ./host ./plugin.so\n[ $? = 134 ]\n')
    test.chmod(0o755)

    def theirs() -> float:
        tally.write_text("")
        picire = Path(sys.executable).with_name("picire")
        # No other order of picire's needs fewer trials on this list.
        order = ["--complement-first", "--complement-iterator", "backward"]
        seconds = timed([picire, "--input", listing, "--test", test, "--out", out, "--quiet", *order])
        assert (out / listing.name).read_text() == "LD_PRELOAD=libtcmalloc.so.4\n"
        return seconds

    times = interleaved(5, lambda: timed(bench.reprobox("run", manifest), 1), theirs)
    row = compared("the tcmalloc answer among 100 variables", "picire driving bubblewrap", times[0], times[1], 1)
    their_trials = len(tally.read_text())
    row.cells[1] += f", {found['trials']} trials"
    row.cells[3] += f", {their_trials} trials"
    row.cells[5] += ", and fewer trials"
    return Row(row.cells, row.holds and found["trials"] < their_trials)


def two_jobs(bench: Bench) -> Row:
    manifest = bench.manifest(script="i=0; while [ $i -lt 500000 ]; do i=$((i + 1)); done")
    command = bench.reprobox("run", manifest, "--repeat", "10", "-j")
    run(bench.reprobox("run", manifest))
    times = interleaved(7, lambda: timed([*command, "2"]), lambda: timed([*command, "1"]))
    return compared("10 CPU-bound trials with `-j 2`", "`-j 1`", times[0], times[1], 1 / 1.7)


def running_guest(bench: Bench) -> Row:
    once = bench.reprobox("run", bench.manifest(command=["true"], machine={}))
    run(once)
    first, with_more = interleaved(3, lambda: timed(once), lambda: timed([*once, "--repeat", "41"]))
    further = (with_more - first) / 40
    return compared("a further trial in a running virtual machine", "booting it", further, first - further, 0.1)


def upgrade(bench: Bench, start: str, state: str, most: float) -> Row:
    seconds = upgrades.seconds_of(bench)
    work = f"two broken upgrades, {state}, from a {start}"
    return compared(work, "a script around uv", seconds[f"from_{start}", state], seconds["with_uv", state], most)


def project_cold(bench: Bench) -> Row:
    return upgrade(bench, "project", "cold", 1.5)


def project_warm(bench: Bench) -> Row:
    return upgrade(bench, "project", "warm", 0.6)


def manifest_cold(bench: Bench) -> Row:
    return upgrade(bench, "manifest", "cold", 2.5)


def manifest_warm(bench: Bench) -> Row:
    return upgrade(bench, "manifest", "warm", 0.6)


def slow_suite(bench: Bench) -> Row:
    times = upgrades.seconds_in_slow_suite(bench)
    return compared("a broken upgrade in a pytest suite of 10 s", "`--all-tests`", times[0], times[1], 0.75)


ROWS = [warm_run, repeat, conda_mix, cold_root, tcmalloc, two_jobs, running_guest]
ROWS += [project_cold, project_warm, manifest_cold, manifest_warm, slow_suite]
