"""Which releases could meet some needs, in the order that pip prefers them."""

from dataclasses import dataclass, field
from typing import Any, Dict, FrozenSet, Iterator, List, Optional, Set

from host_files import Target, build_tag_of, is_wheel
from host_index import Index
from host_requirements import PYTHON, Need, is_version
from host_web import Fault, File
from pip._vendor.packaging.utils import canonicalize_name
from pip._vendor.packaging.version import Version

Package = Dict[str, Any]  # as in a lock


@dataclass(frozen=True)
class Candidate:
    """It has a file, or is a package that was pinned before, or else is installed already."""

    name: str
    version: Version
    extras: FrozenSet[str] = frozenset()
    file: Optional[File] = field(default=None, compare=False)
    pinned: Optional[Package] = field(default=None, compare=False)


class Finder:
    def __init__(self, question: Dict[str, Any], index: Index, spare: Optional[Index]) -> None:
        """`spare` is asked for the releases that `index` lacks."""
        self.index, self.spare = index, spare
        self.target = Target(question["python"])
        self.installed: Dict[str, Any] = question["python"]["installed"]
        self.as_of: str = question["as_of"]
        self.options: Dict[str, Set[str]] = {}
        for option in question["options"]:
            self.options.setdefault(option["name"], set()).update(map(canonicalize_name, option["value"].split(",")))
        self.preferred: Dict[str, List[Package]] = {}
        for package in question["preferred"]:
            self.preferred.setdefault(package["name"], []).append(package)
        self.hashes: Dict[str, Set[str]] = {}
        self.direct: Dict[str, Candidate] = {}

    def is_at_hand(self, name: str, needs: List[Need]) -> bool:
        return name in self.direct or next(self.at_hand(name, needs), None) is not None

    def matches(self, name: str, needs: List[Need]) -> Iterator[Candidate]:
        """Best first. No index is asked while what is at hand will do."""
        if name == PYTHON:
            return
        yield from self.at_hand(name, needs)
        if name in self.direct:
            return
        for index in filter(None, [self.index, self.spare]):
            found = None
            for found in self.published(index, name, needs):
                yield found
            if found:
                return

    def at_hand(self, name: str, needs: List[Need]) -> Iterator[Candidate]:
        given = [
            Candidate(name, Version(package["version"]), pinned=package)
            for package in self.preferred.get(name, [])
            if is_version(package["version"]) and package["sha256"] in self.hashes.get(name, [package["sha256"]])
        ]
        if name in self.installed and name not in self.hashes and is_version(self.installed[name]["version"]):
            given.append(Candidate(name, Version(self.installed[name]["version"])))
        if name in self.direct:
            given = [self.direct[name]]
        return (candidate for candidate in given if all(need.allows(candidate.version) for need in needs))

    def published(self, index: Index, name: str, needs: List[Need]) -> Iterator[Candidate]:
        """Releases from after as_of come last, the earliest first, and pre-releases only if there is nothing else."""
        takes_any = "--pre" in self.options or any(need.names_a_prerelease() for need in needs)
        releases = index.listing(name).result()
        for early in [None] if takes_any else [False, True]:
            versions = [version for version in releases if early in (None, version.is_prerelease)]
            found = None
            for late in [False, True] if any(need.late for need in needs) else [False]:
                for found in self.choose_files(name, needs, {v: releases[v] for v in versions}, late):
                    yield found
            if found:
                return

    def choose_files(
        self, name: str, needs: List[Need], releases: Dict[Version, List[File]], late: bool
    ) -> Iterator[Candidate]:
        pinned = any(need.is_pin() for need in needs)
        put_off = []
        for version in sorted(releases) if late else releases:
            if not all(need.allows(version) for need in needs):
                continue
            files = [file for file in releases[version] if self.is_allowed(file, name, pinned)]
            files = [file for file in files if late == (not pinned and self.is_late(file, name))]
            if not files:
                continue
            best = max(files, key=lambda file: (not file.yanked, -(self.target.rank(file) or 0), build_tag_of(file)))
            if "--prefer-binary" in self.options and not is_wheel(best):
                put_off.append(Candidate(name, version, file=best))
            else:
                yield Candidate(name, version, file=best)
        yield from put_off

    def is_allowed(self, file: File, name: str, pinned: bool) -> bool:
        barring, other = ("--no-binary", "--only-binary") if is_wheel(file) else ("--only-binary", "--no-binary")
        barred = self.options.get(barring, set())
        if name in barred or (":all:" in barred and name not in self.options.get(other, set())):
            return False
        if self.target.rank(file) is None or not self.target.allows(file.requires_python):
            return False
        if file.yanked and not pinned:
            return False
        if name in self.hashes and not file.sha256:
            self.index.web.download(file)
        return name not in self.hashes or file.sha256 in self.hashes[name]

    def is_late(self, file: File, name: str) -> bool:
        if not self.as_of or name in self.hashes or not file.url.startswith("http"):
            return False
        if not file.uploaded:
            message = f"as_of cannot choose a version of {name}: its index gives no upload dates"
            raise Fault("input", message, "Pin it with ==, or use an index that serves the JSON API.")
        return file.uploaded[:10] > self.as_of

    def file_of(self, candidate: Candidate) -> Optional[File]:
        """A package that was pinned before has no address until an index is asked."""
        package = candidate.pinned
        if not package:
            return candidate.file
        if "path" in package:
            subdirectory = (package["details"] or {}).get("backend", {}).get("subdirectory", "")
            return File(package["file"], "store", path=package["path"], subdirectory=subdirectory)
        for index in filter(None, [self.index, self.spare]):
            for file in index.listing(candidate.name).result().get(candidate.version, []):
                if file.name == package["file"]:
                    return file
        raise Fault("environment", f"{package['file']} is no longer published")
