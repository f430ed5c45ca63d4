"""Jobs of the usual size and of ten times that: time and memory must grow no faster, and nothing may leak."""

from __future__ import annotations

import contextlib
import hashlib
import io
import json
import os
import subprocess
import sys
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from harness import Bench, Command, Row, duration, run

HEADINGS = ["work", "usual size", "ten times", "time grew", "memory grew", "most descriptors"]
NOISE = 1.2


@dataclass
class Cost:
    seconds: float
    kibibytes: int
    descriptors: int


def children(pid: int) -> list[int]:
    return [int(word) for file in Path(f"/proc/{pid}/task").glob("*/children") for word in file.read_text().split()]


def held_under(timer: int) -> tuple[int, int]:
    """The descriptors and the mounts of reprobox and its launcher, which outlive the trials."""
    with contextlib.suppress(OSError):
        folders = [Path(f"/proc/{pid}") for top in children(timer) for pid in (top, *children(top))]
        mounts = [(folder / "mountinfo").read_text().count("\n") for folder in folders]
        return sum(len(os.listdir(folder / "fd")) for folder in folders), max(mounts, default=0)
    return 0, 0


def cost_of(bench: Bench, command: Command) -> Cost:
    own_mounts = Path("/proc/self/mountinfo").read_text().count("\n")
    peak, output = bench.scratch / "peak", bench.scratch / "output"
    samples = [(0, 0)]
    with output.open("w") as log:
        start = time.perf_counter()
        timer = subprocess.Popen(["/usr/bin/time", "--format=%M", "--output", peak, *command], stdout=log, stderr=log)
        while timer.poll() is None:
            samples.append(held_under(timer.pid))
            time.sleep(max(0.001, (time.perf_counter() - start) / 200))
        seconds = time.perf_counter() - start
    descriptors, mounts = map(max, zip(*samples))
    if timer.returncode != 0 or mounts > own_mounts:
        sys.exit(f"{command} exited with {timer.returncode}, or held on to a mount:\n{output.read_text()[-2000:]}")
    return Cost(seconds, int(peak.read_text()), descriptors)


def grown(work: str, size: int, measure: Callable[[int], Cost]) -> Row:
    small, large = measure(size), measure(size * 10)
    sizes = [
        f"{count:,}: {duration(cost.seconds)}, {cost.kibibytes / 1024:.0f} MiB"
        for count, cost in ((size, small), (size * 10, large))
    ]
    growth = [large.seconds / small.seconds, large.kibibytes / small.kibibytes]
    cells = [work, *sizes, *(f"{factor:.1f}×" for factor in growth), f"{small.descriptors}, {large.descriptors}"]
    return Row(cells, max(growth) <= 10 * NOISE and large.descriptors <= max(64, 2 * small.descriptors))


def warm_root(bench: Bench) -> Path:
    manifest = bench.manifest("true.yaml", command=["true"])
    run(bench.reprobox("run", manifest))
    return manifest


def variables(bench: Bench) -> Row:
    def measure(count: int) -> Cost:
        values = {f"V{number}": f"value {number}" for number in range(count)}
        manifest = bench.manifest(env=values, script=f'[ -z "$V{count * 2 // 3}" ]')
        return cost_of(bench, bench.reprobox("bisect", manifest))

    warm_root(bench)
    return grown("`bisect` among variables", 200, measure)


def write_channel(folder: Path, count: int) -> None:
    """Versions 1 and 2 of that many conda packages, each of which holds one file."""
    (folder / "noarch").mkdir(parents=True)
    listing = {}
    for name, version in ((f"p{number}", version) for number in range(count) for version in "12"):
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
        file = folder / "noarch" / f"{name}-{version}-0.tar.bz2"
        with tarfile.open(file, "w:bz2") as archive:
            for member, text in (("info/index.json", json.dumps(index)), (f"share/{name}", version)):
                entry = tarfile.TarInfo(member)
                entry.size = len(text)
                archive.addfile(entry, io.BytesIO(text.encode()))
        content = file.read_bytes()
        listing[file.name] = {**index, "sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}
    (folder / "noarch/repodata.json").write_text(json.dumps({"packages": listing}))


def packages(bench: Bench) -> Row:
    channel = bench.scratch / "channel"
    write_channel(channel, 1000)

    def side(count: int, version: int) -> dict[str, list[str]]:
        return {"conda": [f"-c {channel.as_uri()}", "-c nodefaults", *(f"p{n}={version}" for n in range(count))]}

    def measure(count: int) -> Cost:
        script = f"grep -q 1 /opt/conda/share/p{count * 2 // 3}"
        manifest = bench.manifest(packages=side(count, 2), baseline={"packages": side(count, 1)}, script=script)
        command = bench.reprobox("bisect", manifest, "--no-versions", "--allow", "host,network")
        # Two trials store the packages of both ends, and leave the mixes unmade.
        run([*command, "--max-trials", "2"], 1)
        return cost_of(bench, command)

    warm_root(bench)
    with bench.forgetting_layers():
        return grown("`bisect` among stored conda packages that all differ", 100, measure)


def records(bench: Bench) -> Row:
    manifest = warm_root(bench)
    (first,) = (bench.home / "records").iterdir()

    def measure(count: int) -> Cost:
        text = first.read_text()
        for number in range(count - 1):
            first.with_stem(f"{number:012x}").write_text(text.replace(first.stem, f"{number:012x}"))
        script = '"$0" run "$1" && "$0" log && "$0" show "$2"'
        return cost_of(bench, ["sh", "-c", script, bench.program, manifest, first.stem])

    return grown("`run`, `log` and `show` among records", 1000, measure)


def trials(bench: Bench) -> Row:
    command = bench.reprobox("run", warm_root(bench), "-j", "2", "--repeat")
    return grown("trials of `--repeat` with `-j 2`", 10_000, lambda count: cost_of(bench, [*command, str(count)]))


ROWS = [variables, packages, records, trials]
