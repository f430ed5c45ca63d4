"""A mix of files must cost only what differs."""

from __future__ import annotations

import os
import time
from pathlib import Path

from harness import Bench, Row, duration, interleaved, run, timed

HEADINGS = ["work", "cost", "target"]


def write_sides(bench: Bench, count: int, **files: str) -> Path:
    """Two folders in which every file differs, and one of them matters."""
    names = [f"{number // 200:03}/{number:05}.txt" for number in range(count)]
    stamp = time.time_ns()  # so that no earlier run's blobs or layers serve
    for side in ("good", "bad"):
        for name in names:
            path = bench.scratch / side / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{side} {name} {stamp}\n")
    run(bench.reprobox("run", bench.manifest("true.yaml", command=["true"])))
    script = f"grep -q good data/{names[count * 5 // 8]}"
    return bench.manifest(files={"data": "bad", **files}, script=script, baseline={"files": {"data": "good"}})


def bytes_in(folder: Path) -> int:
    return int(run(["du", "--summarize", "--block-size=1", folder]).split()[0])


def large_file(bench: Bench) -> Row:
    (bench.scratch / "large.bin").write_bytes(os.urandom(50_000_000))
    manifest = write_sides(bench, 30, large="large.bin")
    with bench.forgetting_layers():
        before = bytes_in(bench.home / "layers")
        trials = bench.record("bisect", manifest)["bisect"]["trials"]
        megabytes = (bytes_in(bench.home / "layers") - before) / 1e6
    work = f"{trials} trials among 30 files, beside one unchanged file of 50 MB"
    return Row([work, f"{megabytes:.0f} MB of layers", "< 60 MB"], megabytes < 60)


def many_files(bench: Bench) -> Row:
    manifest = write_sides(bench, 20_000)
    once = bench.reprobox("run", "--no-bisect", manifest)
    with bench.forgetting_layers():
        run(once, 1)
        [warm] = interleaved(3, lambda: timed(once, 1))
        search = timed(bench.reprobox("bisect", manifest))
    cost = f"{duration(search)}, or {search / warm:.1f} warm runs of {duration(warm)}"
    return Row(["a search among 20,000 differing files", cost, "< 30 warm runs"], search < 30 * warm)


ROWS = [large_file, many_files]
