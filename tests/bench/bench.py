"""Measures reprobox beside its peers, and at ten times the usual size. Exits 1 if a target is missed."""

import argparse
import os
import platform
import sys
from pathlib import Path

import files
import growth
import peers
from harness import Bench


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())
    return f"{len(os.sched_getaffinity(0))} CPUs, {model}, Linux {platform.release()}, load {os.getloadavg()[0]:.1f}"


def main() -> int:
    names = [row.__name__ for table in (peers, files, growth) for row in table.ROWS]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"only these: {', '.join(names)}")
    arguments = parser.parse_args()
    for unknown in set(arguments.rows) - set(names):
        parser.error(f"there is no row {unknown}; the rows are {', '.join(names)}")

    bench = Bench(arguments.program, arguments.work)
    print(hardware())
    all_hold = True
    for table in (peers, files, growth):
        chosen = [row for row in table.ROWS if row.__name__ in (arguments.rows or names)]
        if chosen:
            print(f"\n| {' | '.join(table.HEADINGS)} | holds |\n{'|---' * (len(table.HEADINGS) + 1)}|", flush=True)
        for measure in chosen:
            bench.start_row()
            row = measure(bench)
            print(f"| {' | '.join(row.cells)} | {'yes' if row.holds else 'no'} |", flush=True)
            all_hold &= row.holds
    bench.start_row()
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
