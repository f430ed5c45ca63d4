#!/usr/bin/env python
"""Installs the project in this folder with its pinned build tools, as `pip install -e .` would.

With the arguments `install FOLDER PATH`, the files go to FOLDER/prefix and what the build leaves among the sources to
FOLDER/project. `describe` writes what the project needs to FOLDER/answer. PATH is this folder's, less its first slash.
"""

import ast
import configparser
import email.parser
import glob
import json
import os
import re
import shutil
import site
import subprocess
import sys
import tempfile
import zipfile
from typing import Any, Dict, List, Optional, Tuple

CHOICES: Dict[str, Any] = json.loads("{}")
TASK, OUT, PATH = sys.argv[1:] or ("install", "", os.getcwd()[1:])
MOVED_TO = os.getcwd()[: -len(PATH) - 1]  # where this runs in a copy
SITE = next(folder for folder in site.getsitepackages() if "/lib64/" not in folder)
PREFIX = os.path.normpath(f"{SITE}/../../..")
TOOLS = f"{PREFIX}/share/reprobox/tools"
SCRATCH = tempfile.mkdtemp()

ISOLATE = f"""
import site, sys
sys.path[:] = [folder for folder in sys.path if not folder.startswith(tuple(site.getsitepackages()))]
site.addsitedir({TOOLS + "/lib/python/site-packages"!r})
"""
CALL_HOOK = """
import functools, importlib, json, os, sys
backend, path, hook, arguments, answer = json.loads(sys.argv.pop())
sys.path[:1] = map(os.path.abspath, path)
module, _, rest = backend.partition(":")
builder = functools.reduce(getattr, filter(None, rest.split(".")), importlib.import_module(module))
result = getattr(builder, hook)(*arguments) if hasattr(builder, hook) else None
with open(answer, "w") as out:
    json.dump(result, out)
"""
# The history is not at hand, and the version is to be the same in every trial.
VERSION_VARIABLES = "SETUPTOOLS_SCM_PRETEND_VERSION PDM_BUILD_SCM_VERSION PBR_VERSION POETRY_DYNAMIC_VERSIONING_BYPASS"


def text_of(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def write(path: str, content: bytes, mode: int = 0o644) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as out:
        out.write(content)
    os.chmod(path, mode)


def setting(key: str, default: Any) -> Any:
    """Python has no TOML reader before 3.11."""
    found = re.search(rf"""(?m)^\s*{key}\s*=\s*(".*?"|'.*?'|\[[^\]]*\])""", text_of("pyproject.toml"))
    return ast.literal_eval(found[1]) if found else default


BACKEND = setting("build-backend", "setuptools.build_meta:__legacy__")


def run_with_tools(*arguments: str) -> None:
    write(f"{SCRATCH}/hook/sitecustomize.py", ISOLATE.encode())
    variables = {name: CHOICES["version"] for name in [*VERSION_VARIABLES.split(), "UV_DYNAMIC_VERSIONING_BYPASS"]}
    variables.update(os.environ, PYTHONPATH=f"{SCRATCH}/hook", PATH=f"{TOOLS}/bin:{os.environ['PATH']}")
    variables["PYTHONDONTWRITEBYTECODE"] = "1"
    status = subprocess.call([sys.executable, *arguments], env=variables)
    if status:
        sys.exit(0 if CHOICES["may_not_build"] else 1)


def call(hook: str, *arguments: str) -> Any:
    answer = f"{SCRATCH}/answer"
    run_with_tools("-c", CALL_HOOK, json.dumps([BACKEND, setting("backend-path", []), hook, arguments, answer]))
    return json.loads(text_of(answer))


def describe() -> Dict[str, Any]:
    """The caller asks again once it has added the tools that are missing."""
    tools = call("get_requires_for_build_wheel") or []
    if not set(tools) <= set(CHOICES["tools"]):
        return {"tools": tools}
    info = call("prepare_metadata_for_build_wheel", SCRATCH)
    if info:
        text = text_of(f"{SCRATCH}/{info}/METADATA")
    else:
        with zipfile.ZipFile(f"{SCRATCH}/{call('build_wheel', SCRATCH)}") as wheel:
            text = wheel.read(next(name for name in wheel.namelist() if name.endswith(".dist-info/METADATA"))).decode()
    fields = email.parser.HeaderParser().parsestr(text)
    return {"name": fields["Name"], "version": fields["Version"], "requirements": fields.get_all("Requires-Dist", [])}


def source_folder_of(modules: List[str]) -> Optional[str]:
    """The folder of the project in which all these lie as they do in its wheel."""
    for parent, folders, _ in os.walk("."):
        folders[:] = sorted(name for name in folders if name != "build" and not name.startswith("."))
        if modules and all(os.path.isfile(f"{parent}/{name}") for name in modules):
            return os.path.abspath(parent)
    return None


def as_editable(path: str) -> str:
    """Old tools build no editable wheel. Their install must look like the new ones', or they would pass for a cause."""
    with zipfile.ZipFile(f"{SCRATCH}/{path}") as wheel, zipfile.ZipFile(f"{SCRATCH}/editable", "w") as out:
        own = [
            name
            for name in wheel.namelist()
            if not re.match(r"[^/]+\.(dist-info|data)/|.*/$|[^/]+\.pth$|.*\.\./", name)
        ]
        folder = source_folder_of([name for name in own if name.endswith(".py") and "version" not in name])
        if folder is None:
            return path
        for member in wheel.infolist():
            if member.filename not in own:
                out.writestr(member, wheel.read(member))
            elif not os.path.exists(f"{folder}/{member.filename}"):
                write(f"{folder}/{member.filename}", wheel.read(member), 0o755)
        out.writestr("__editable__.project.pth", f"{folder}\n")
    return "editable"


def build() -> str:
    """Some backends' editable installs build again at each import, when the tools are gone."""
    if not CHOICES["editable"] or BACKEND.startswith(("mesonpy", "scikit_build")):
        return str(call("build_wheel", SCRATCH))
    return str(call("build_editable", SCRATCH) or as_editable(call("build_wheel", SCRATCH)))


class EntryPoints(configparser.ConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


def install(path: str, prefix: str) -> None:
    packages = prefix + SITE[len(PREFIX) :]
    folders = {"purelib": packages, "platlib": packages, "scripts": f"{prefix}/bin", "data": prefix}
    first_line = f"#!{sys.executable[len(MOVED_TO) :]}\n".encode()
    points = EntryPoints(delimiters=["="], interpolation=None, strict=False)
    with zipfile.ZipFile(path) as wheel:
        for member in wheel.infolist():
            name, content = member.filename, wheel.read(member)
            data = re.fullmatch(r"[^/]+\.data/(\w+)/(.+)", name)
            if name.endswith("/") or ".." in name.split("/"):
                continue
            if name.endswith(".dist-info/entry_points.txt"):
                points.read_string(content.decode())
            if MOVED_TO and "/" not in name and name.endswith((".pth", ".py")):
                content = content.replace(os.fsencode(MOVED_TO), b"")
            is_script = bool(data and data[1] == "scripts")
            if is_script and content.startswith(b"#!python"):
                content = first_line + content.partition(b"\n")[2]
            target = f"{folders.get(data[1], prefix + '/include')}/{data[2]}" if data else f"{packages}/{name}"
            write(target, content, 0o755 if is_script or member.external_attr >> 16 & 0o100 else 0o644)
    for section in filter(points.has_section, ["console_scripts", "gui_scripts"]):
        for name, reference in points[section].items():
            module, _, function = reference.split("[")[0].replace(" ", "").partition(":")
            text = f"import sys\nfrom {module} import {function.split('.')[0]}\n"
            text += f"if __name__ == '__main__':\n    sys.exit({function}())\n"
            write(f"{prefix}/bin/{os.path.basename(name)}", first_line + text.encode(), 0o755)


def states_of_files() -> Dict[str, Tuple[int, int]]:
    paths = (f"{parent}/{name}" for parent, _, names in os.walk(".") for name in names)
    return {path: (os.lstat(path).st_mtime_ns, os.lstat(path).st_size) for path in paths}


def main() -> None:
    for mark in [] if OUT else glob.glob(f"{SITE}/*.dist-info/REPROBOX"):
        shutil.rmtree(os.path.dirname(mark))  # the package that stood in for the project
    if not any(map(os.path.exists, ["pyproject.toml", "setup.py", "setup.cfg"])):
        return
    if TASK == "describe":
        write(f"{OUT}/answer", json.dumps(describe()).encode())
        return
    before = states_of_files()
    install(f"{SCRATCH}/{build()}", f"{OUT}/prefix" if OUT else PREFIX)
    for path, state in states_of_files().items() if OUT else []:
        if before.get(path) != state and not path.startswith("./build/") and not os.path.islink(path):
            os.makedirs(os.path.dirname(f"{OUT}/project/{path}"), exist_ok=True)
            shutil.copy(path, f"{OUT}/project/{path}")


main()
