"""Describes the sandbox's Python and what is installed in it. Like every inside_*.py, it runs on Python 3.6."""

import glob
import json
import os
import platform
import re
import shutil
import site
import sys
import sysconfig
from typing import Any, Dict, List


def egg_requirements(text: str) -> List[str]:
    """requires.txt has [extra:marker] sections where METADATA has markers."""
    lines, marker = [], ""
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            extra, _, condition = line.strip("[]").partition(":")
            marker = " and ".join(filter(None, [condition and f"({condition})", extra and f'extra == "{extra}"']))
        else:
            lines.append(f"{line}; {marker}" if marker else line)
    return lines


def text_of(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def installed_in(folders: List[str]) -> Dict[str, Any]:
    found: Dict[str, Any] = {}
    for info in (path for folder in folders for path in sorted(glob.glob(f"{folder}/*-info"))):
        head = (text_of(f"{info}/METADATA") or text_of(f"{info}/PKG-INFO") or text_of(info)).split("\n\n")[0]
        name, version = (re.search(rf"^{key}: *(\S+)", head, re.MULTILINE) for key in ("Name", "Version"))
        if name and version:
            requires = re.findall(r"^Requires-Dist: *(.+)", head, re.MULTILINE)
            requires = requires or egg_requirements(text_of(f"{info}/requires.txt"))
            entry = {"version": version[1], "requires": requires, "info": os.path.realpath(info)}
            found.setdefault(re.sub(r"[-_.]+", "-", name[1]).lower(), entry)
    return found


def musl_minor() -> int:
    import subprocess  # slow to import, and seldom needed

    for loader in glob.glob("/lib/ld-musl-*.so.1"):
        with subprocess.Popen([loader], stderr=subprocess.PIPE, universal_newlines=True) as process:
            version = re.search(r"Version 1\.(\d+)", process.communicate()[1])
        return int(version[1]) if version else 0
    return 0


def glibc_minor() -> int:
    try:
        return int((os.confstr("CS_GNU_LIBC_VERSION") or "").split(".")[1])
    except (OSError, ValueError, IndexError):
        return 0


def describe() -> Dict[str, Any]:
    major, minor, micro = sys.version_info[:3]
    system = os.uname()
    abi = sysconfig.get_config_var("SOABI").split("-")
    cpython = sys.implementation.name == "cpython"
    folders = [os.path.realpath(folder) for folder in site.getsitepackages()]
    return {
        "executable": sys.executable,
        "version": f"{major}.{minor}.{micro}",
        "tag": f"{'cp' if cpython else 'pp'}{major}{minor}",
        "abi": f"cp{abi[1]}" if cpython else "_".join(abi[:2]),
        "glibc_minor": glibc_minor(),
        "musl_minor": 0 if glibc_minor() else musl_minor(),
        "site": folders[0],
        "has_python_command": shutil.which("python") is not None,
        "has_distutils": os.path.exists(f"{sysconfig.get_path('stdlib')}/distutils/core.py"),
        "installed": {} if sys.flags.no_site else installed_in(folders),
        "markers": {
            "implementation_name": sys.implementation.name,
            "implementation_version": ".".join(map(str, sys.implementation.version[:3])),
            "os_name": os.name,
            "platform_machine": system.machine,
            "platform_python_implementation": platform.python_implementation(),
            "platform_release": system.release,
            "platform_system": system.sysname,
            "platform_version": system.version,
            "python_full_version": platform.python_version(),
            "python_version": f"{major}.{minor}",
            "sys_platform": sys.platform,
        },
    }


with open(sys.argv[1] if len(sys.argv) > 1 else "/reprobox/out/answer", "w", encoding="utf-8") as out:
    json.dump(describe(), out)
