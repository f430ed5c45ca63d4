"""Runs clang-tidy on each unit of a build, except those that have passed with the same text."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def compiler_options(unit: dict[str, str]) -> list[str]:
    words = shlex.split(unit["command"])
    return words[: words.index("-o")]


def fingerprint(unit: dict[str, str], tool: bytes) -> str:
    """Covers the tool, its settings, the flags and each of our files that the unit reads, but not where they lie."""
    options = compiler_options(unit)
    rule = subprocess.run([*options, "-MM", unit["file"]], cwd=unit["directory"], capture_output=True, text=True)
    texts = [Path(unit["directory"], name).read_bytes() for name in shlex.split(rule.stdout.replace("\\\n", " "))[1:]]
    parts = [tool, shlex.join(options).encode(), rule.stderr.encode(), *texts]
    return hashlib.sha256(b"\0".join(parts).replace(bytes(ROOT), b"")).hexdigest()


def passes(unit: dict[str, str], tool: bytes, passed: Path) -> bool:
    stamp = passed / fingerprint(unit, tool)
    if stamp.exists():
        return True
    # Warnings are the compiler's business, and clang would add its own to the ones that g++ gives.
    options = [word for word in compiler_options(unit)[1:] if word != "-Werror"]
    if unit["file"].endswith("/line_diff.cpp"):
        options.append("-fdelayed-template-parsing")  # dtl 1.20 has a member that nobody calls, and clang refuses
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", unit["file"], "--", *options]
    result = subprocess.run(command, cwd=unit["directory"], capture_output=True, text=True)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("passed", type=Path, help="where to note what has passed")
    parser.add_argument("folders", nargs="*", help="only these, such as runner/search")
    arguments = parser.parse_args()
    arguments.passed.mkdir(parents=True, exist_ok=True)
    tool = subprocess.check_output(["clang-tidy", "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    listed = json.loads((arguments.build / "compile_commands.json").read_text())
    folders = [f"/{folder.strip('/')}/" for folder in arguments.folders] or [""]
    units = [
        unit
        for unit in listed
        if any(folder in unit["file"] for folder in folders) and not Path(unit["file"]).name.startswith("embedded_")
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda unit: passes(unit, tool, arguments.passed), units))
    print(f"clang-tidy: {sum(verdicts)} of {len(units)} units are clean")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
