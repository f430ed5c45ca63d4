"""Installs the wheel /reprobox/in into the layer /reprobox/out, for the site folder that the argument names."""

import base64
import configparser
import contextlib
import csv
import functools
import gc
import hashlib
import os
import py_compile
import shutil
import sys
import traceback
import warnings
import zipfile
from typing import Dict, List, Tuple

LAYER = "/reprobox/out"
SITE = sys.argv[1]
PREFIX = os.path.normpath(f"{SITE}/../../..")
LEAST_SHARE = 4 << 20  # of unpacked bytes, for which a further process pays
MOST_PROCESSES = 4
ENTRY_POINT = """#!{python}
import sys
from {module} import {first}
if __name__ == "__main__":
    sys.exit({function}())
"""


@functools.lru_cache(maxsize=None)
def folder_in_layer(target: str) -> str:
    """A folder in a layer would hide a link of the same name beneath it, so links are followed first."""
    folder = LAYER + os.path.realpath(target)
    os.makedirs(folder, exist_ok=True)
    return folder


def in_layer(target: str) -> str:
    folder, _, name = target.rpartition("/")
    return f"{folder_in_layer(folder)}/{name}"


def target_of(member: str, project: str) -> str:
    if member.startswith("/") or ".." in member.split("/"):
        sys.exit(f"it would write outside its folder: {member}")
    top, _, rest = member.partition("/")
    if not top.endswith(".data"):
        return f"{SITE}/{member}"
    scheme, _, rest = rest.partition("/")
    include = "{}/include/python{}.{}{}/{}".format(PREFIX, *sys.version_info[:2], sys.abiflags, project)
    folders = {"purelib": SITE, "platlib": SITE, "scripts": f"{PREFIX}/bin", "data": PREFIX, "headers": include}
    return f"{folders[scheme]}/{rest}"


def compile_module(target: str) -> None:
    """A trial's writes vanish, so it would compile again whatever it imports. Tests are half of a large package's
    source, and are not imported, or else compiled anew by pytest."""
    if target.endswith(".py") and target.startswith(SITE) and "/tests/" not in target[len(SITE) :]:
        # Templates and modules for other Pythons fail; pip skips them too.
        with contextlib.suppress(py_compile.PyCompileError):
            py_compile.compile(in_layer(target), dfile=target, doraise=True)


def unpack(members: List[Tuple[str, zipfile.ZipInfo]]) -> None:
    with zipfile.ZipFile("/reprobox/in") as wheel:
        for target, member in members:
            is_script = ".data/scripts/" in member.filename
            with wheel.open(member) as source, open(in_layer(target), "wb") as out:
                if is_script:
                    first = source.readline()
                    out.write(f"#!{sys.executable}\n".encode() if first.startswith(b"#!python") else first)
                shutil.copyfileobj(source, out, 1 << 20)
            if is_script or member.external_attr >> 16 & 0o111:
                os.chmod(in_layer(target), 0o755)
            compile_module(target)


def start_unpacking(members: List[Tuple[str, zipfile.ZipInfo]]) -> int:
    child = os.fork()
    if child == 0:
        try:
            unpack(members)
            os._exit(0)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)
    return child


def unpack_side_by_side(members: Dict[str, zipfile.ZipInfo]) -> None:
    by_size = sorted(members.items(), key=lambda item: item[1].file_size, reverse=True)
    size = sum(member.file_size for member in members.values())
    count = min(1 + size // LEAST_SHARE, len(os.sched_getaffinity(0)), MOST_PROCESSES)
    children = [start_unpacking(by_size[share::count]) for share in range(1, count)]
    unpack(by_size[::count])
    if any([os.waitpid(child, 0)[1] for child in children]):
        sys.exit(1)


class EntryPoints(configparser.ConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr


def write_entry_points(info: str) -> List[str]:
    points = EntryPoints(delimiters=["="], interpolation=None, strict=False)
    points.read(in_layer(f"{info}/entry_points.txt"), encoding="utf-8")
    commands: Dict[str, str] = {}
    for section in filter(points.has_section, ["console_scripts", "gui_scripts"]):
        commands.update(points[section])
    targets = []
    for name, reference in commands.items():
        module, _, function = reference.split("[")[0].replace(" ", "").partition(":")
        targets.append(f"{PREFIX}/bin/{os.path.basename(name)}")
        with open(in_layer(targets[-1]), "w", encoding="utf-8") as out:
            first = function.split(".")[0]
            out.write(ENTRY_POINT.format(python=sys.executable, module=module, first=first, function=function))
        os.chmod(in_layer(targets[-1]), 0o755)
    return targets


def write_record(info: str, targets: List[str]) -> None:
    """The wheel's own RECORD lists what lies in the site folder. This adds the rest."""
    with open(in_layer(f"{info}/INSTALLER"), "w", encoding="utf-8") as out:
        out.write("pip\n")
    with open(in_layer(f"{info}/RECORD"), "a+", encoding="utf-8", newline="") as record:
        record.seek(0)
        rows = {row[0]: row for row in csv.reader(record) if row and not row[0].split("/")[0].endswith(".data")}
        for target in [*targets, f"{info}/INSTALLER"]:
            name = target[len(SITE) + 1 :] if target.startswith(f"{SITE}/") else os.path.relpath(target, SITE)
            if name not in rows:
                with open(in_layer(target), "rb") as file:
                    digest = base64.urlsafe_b64encode(hashlib.sha256(file.read()).digest()).decode().rstrip("=")
                    rows[name] = [name, f"sha256={digest}", str(file.tell())]
        record.truncate(0)
        csv.writer(record).writerows(rows.values())


def main() -> None:
    gc.disable()  # compiling makes many objects and no cycles
    with zipfile.ZipFile("/reprobox/in") as wheel:
        info = next(top for top in (name.split("/")[0] for name in wheel.namelist()) if top.endswith(".dist-info"))
        project = info.split("-")[0]
        members = {target_of(member.filename, project): member for member in wheel.infolist() if not member.is_dir()}
    warnings.simplefilter("ignore")
    unpack_side_by_side(members)
    write_record(f"{SITE}/{info}", [*members, *write_entry_points(f"{SITE}/{info}")])


main()
