"""What a package file is, going by its name, and whether it suits the sandbox's Python."""

import re
from functools import lru_cache
from typing import Any, Dict, List, Optional, Tuple

from host_requirements import python_range
from host_web import File
from pip._vendor.packaging import tags
from pip._vendor.packaging.specifiers import SpecifierSet
from pip._vendor.packaging.utils import canonicalize_name
from pip._vendor.packaging.version import InvalidVersion, Version

SOURCE_SUFFIX = re.compile(r"\.(tar\.gz|tgz|tar\.bz2|tar\.xz|tar|zip)$")
OLD_MANYLINUX = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}


def is_wheel(file: File) -> bool:
    return file.name.endswith(".whl")


@lru_cache(maxsize=None)
def version_if_named(name: str, version: str, project: str) -> Optional[Version]:
    try:
        return Version(version) if canonicalize_name(name) == project else None
    except InvalidVersion:
        return None


def version_of(file_name: str, project: str) -> Optional[Version]:
    """Nothing for another project's file, and for eggs, installers and the like."""
    if file_name.endswith(".whl"):
        parts = file_name.split("-")
        return version_if_named(parts[0], parts[1].replace("_", "-"), project) if len(parts) in (5, 6) else None
    if not SOURCE_SUFFIX.search(file_name):
        return None
    stem = SOURCE_SUFFIX.sub("", file_name)
    found = (version_if_named(stem[:at], stem[at + 1 :], project) for at, letter in enumerate(stem) if letter == "-")
    return next(filter(None, found), None)


def build_of(file: File) -> str:
    return "-".join(file.name[: -len(".whl")].split("-")[2:]) if is_wheel(file) else "source"


def build_tag_of(file: File) -> Tuple[int, str]:
    """Of two wheels that differ in nothing else, the higher one wins."""
    parts = build_of(file).split("-")
    tag = re.fullmatch(r"(\d+)(.*)", parts[0]) if len(parts) == 4 else None
    return (int(tag[1]), tag[2]) if tag else (-1, "")


def platforms_of(python: Dict[str, Any]) -> List[str]:
    machine, names = python["markers"]["platform_machine"], []
    for minor in range(python["glibc_minor"], 4, -1):
        names += [f"manylinux_2_{minor}", *([OLD_MANYLINUX[minor]] if minor in OLD_MANYLINUX else [])]
    names += [f"musllinux_1_{minor}" for minor in range(python["musl_minor"], 0, -1)]
    return [f"{name}_{machine}" for name in [*names, "linux"]]


class Target:
    """The Python inside the sandbox, from what inside_probe.py says of it."""

    def __init__(self, python: Dict[str, Any]) -> None:
        self.markers: Dict[str, str] = python["markers"]
        self.version = Version(python["version"])
        release, platforms = self.version.release[:2], platforms_of(python)
        if self.markers["implementation_name"] == "cpython":
            # A free-threaded Python has no stable ABI, which pip knows only from 24.1.
            free_threaded = re.fullmatch(r"cp\d+td?", python["abi"])
            offered = tags.cpython_tags(release, [python["abi"]], platforms)
            native = [tag for tag in offered if not (free_threaded and tag.abi == "abi3")]
        else:
            native = list(tags.generic_tags(python["tag"], [python["abi"]], platforms))
        best_first = [*native, *tags.compatible_tags(release, python["tag"], platforms)]
        self.ranks = {tag: rank for rank, tag in reversed(list(enumerate(best_first)))}
        self.source_rank = len(best_first)

    def __str__(self) -> str:
        return f"Python {self.version} on {self.markers['platform_machine']}"

    def rank(self, file: File) -> Optional[int]:
        """Lower is better, and any wheel beats source. Nothing for a wheel that does not fit."""
        if not is_wheel(file):
            return self.source_rank
        offered = tags.parse_tag("-".join(build_of(file).split("-")[-3:]))
        return min((self.ranks[tag] for tag in offered if tag in self.ranks), default=None)

    def allows(self, requires_python: str) -> bool:
        return bool(SpecifierSet(python_range(requires_python)).contains(self.version, prereleases=True))
