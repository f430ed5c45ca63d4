"""The time to answer "which upgrade broke it?", beside the script that a user would write around uv."""

from __future__ import annotations

import bisect
import collections
import functools
import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from harness import Bench, interleaved, remove, run

UV = Path(sys.executable).with_name("uv")
PYTHON = "/usr/bin/python3"
Pins = dict[str, str]


@dataclass
class Breakage:
    specs: list[str]
    good_day: str
    bad_day: str
    code: str
    package: str
    first_bad: str


BREAKAGES = [
    Breakage(
        ["openai==1.52.0"], "2024-10-25", "2025-01-15", "import openai; openai.OpenAI(api_key='x')", "httpx", "0.28.0"
    ),
    Breakage(
        ["pandas==2.0.3", "tqdm", "pyserial", "requests", "rich", "click"],
        "2023-08-01",
        "2024-12-18",
        "import pandas",
        "numpy",
        "2.0.0",
    ),
]


def first_failing(count: int, fails: Callable[[int], bool]) -> int:
    """Position 0 passes and position `count` fails."""
    return bisect.bisect_left(range(count), True, lo=1, key=fails)


def with_uv(bench: Bench, case: Breakage) -> tuple[str, str]:
    """Resolves both days, then halves the packages and the releases, with one environment that uv keeps in step."""
    uv = [UV, "--quiet", "--cache-dir", bench.scratch / "stores/uv"]
    environment = bench.scratch / "venv"

    def resolved(day: str) -> Pins:
        options = ["--no-header", "--no-annotate", "--python", PYTHON, "--exclude-newer", day]
        lines = run([*uv, "pip", "compile", "-", *options], input="\n".join(case.specs))
        return dict(line.split("==") for line in lines.split())

    def fails(pins: Pins) -> bool:
        run([*uv, "pip", "sync", "--python", environment, "-"], input="\n".join(map("==".join, pins.items())))
        return run(["sh", "-c", '"$@" 2>/dev/null || echo no', "-", environment / "bin/python", "-c", case.code]) != ""

    run([*uv, "venv", "--python", PYTHON, environment])
    good, bad = resolved(case.good_day), resolved(case.bad_day)
    if not fails(bad) or fails(good):
        sys.exit(f"{case.specs} no longer breaks between its two days")
    moved = [name for name, version in bad.items() if good.get(name, version) != version]

    def upgraded(count: int) -> Pins:
        return bad | good | {name: bad[name] for name in moved[:count]}

    place = first_failing(len(moved), lambda count: fails(upgraded(count))) - 1
    name = moved[place]
    listing = run([sys.executable, "-m", "pip", "index", "versions", name])
    releases = listing.split("Available versions: ")[1].splitlines()[0].split(", ")[::-1]
    releases = releases[releases.index(good[name]) : releases.index(bad[name]) + 1]
    return name, releases[first_failing(len(releases) - 1, lambda at: fails(upgraded(place) | {name: releases[at]}))]


def with_reprobox(bench: Bench, store: str, *arguments: str | Path) -> tuple[str, str]:
    home = f"REPROBOX_HOME={bench.scratch / 'stores' / store}"
    command = ["env", home, *bench.reprobox("bisect", "--no-narrow", "--json", *arguments)]
    [[delta]] = json.loads(run(command, cwd=bench.scratch / "project"))["bisect"]["causes"]
    return delta["id"].removeprefix("pip:"), delta["first_bad"]


def from_project(bench: Bench, case: Breakage) -> tuple[str, str]:
    sides = ["--good", case.good_day, "--bad", case.bad_day]
    return with_reprobox(bench, "project", *sides, "--", "python3", "-c", case.code)


def from_manifest(bench: Bench, case: Breakage) -> tuple[str, str]:
    manifest = bench.manifest(
        packages={"pip": case.specs, "as_of": case.bad_day},
        command=["python", "-c", case.code],
        baseline={"packages": {"as_of": case.good_day}},
    )
    return with_reprobox(bench, "manifest", manifest)


def timed_answer(bench: Bench, way: Callable[[Bench, Breakage], tuple[str, str]], case: Breakage) -> float:
    remove(bench.scratch / "venv")
    start = time.perf_counter()
    if (answer := way(bench, case)) != (case.package, case.first_bad):
        sys.exit(f"{way.__name__} names {answer} for {case.specs}")
    return time.perf_counter() - start


def write_project(bench: Bench, case: Breakage) -> None:
    (bench.scratch / "project").mkdir(exist_ok=True)
    (bench.scratch / "project/requirements.txt").write_text("\n".join(case.specs))


@functools.cache
def seconds_of(bench: Bench) -> dict[tuple[str, str], float]:
    """By way and state, summed over the breakages. One measurement serves all four rows."""
    seconds: dict[tuple[str, str], float] = collections.defaultdict(float)
    ways = (with_uv, from_project, from_manifest)
    for case in BREAKAGES:
        remove(bench.scratch / "stores")
        write_project(bench, case)
        measures = [functools.partial(timed_answer, bench, way, case) for way in ways]
        for state, rounds in (("cold", 1), ("warm", 3)):
            for way, median in zip(ways, interleaved(rounds, *measures)):
                seconds[way.__name__, state] += median
    return seconds


def seconds_in_slow_suite(bench: Bench) -> list[float]:
    """By default, and with --all-tests."""
    case = BREAKAGES[1]
    write_project(bench, case)
    suite = bench.scratch / "project/test_suite.py"

    def measure(pause: int, *options: str) -> float:
        def from_suite(bench: Bench, case: Breakage) -> tuple[str, str]:
            sides = ["--good", case.good_day, "--bad", case.bad_day, "--with", "pytest"]
            return with_reprobox(bench, "project", *sides, *options, "--", "pytest")

        suite.write_text(f"import time\ndef test_rest(): time.sleep({pause})\ndef test_broken(): {case.code}\n")
        return timed_answer(bench, from_suite, case)

    measure(0)  # fills the store
    return [measure(10), measure(10, "--all-tests")]
