"""Chooses versions for the sandbox's Python with resolvelib, the resolver inside pip, and by pip's preferences."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Dict, FrozenSet, Iterable, Iterator, List, Mapping, Set

from host_files import is_wheel
from host_finder import Candidate, Finder
from host_metadata import MetadataReader
from host_requirements import PYTHON, Need, need_of, parse, python_range
from host_web import Fault, File, file_at
from pip._vendor.packaging.specifiers import SpecifierSet
from pip._vendor.packaging.utils import canonicalize_name
from pip._vendor.packaging.version import Version

LARGEST_GUESS = 32 << 20  # of a wheel that is downloaded before it is known to be wanted
AHEAD = ThreadPoolExecutor(6)


class Provider:
    """Answers resolvelib's questions."""

    def __init__(self, question: Dict[str, Any], finder: Finder, reader: MetadataReader) -> None:
        self.finder, self.reader = finder, reader
        self.limits: Dict[str, List[Need]] = {}
        self.wanted = [need for line in question["requirements"] for need in self.take(line)]
        for need in [*self.wanted, *(need for line in question["constraints"] for need in self.take(line))]:
            self.limits.setdefault(need.name, []).append(need)
        # Constraints that give way where they cannot be met.
        self.wishes = [need for line in question["wishes"] for need in self.take(line)]
        self.order = {need.name: place for place, need in enumerate(self.wanted)}
        self.follows_late_pins = False
        self.looked_ahead: Set[str] = set()
        self.look_ahead(self.wanted)

    def holds(self, requirement: Any, extras: Iterable[str]) -> bool:
        marker = requirement.marker
        return not marker or any(marker.evaluate({**self.finder.target.markers, "extra": extra}) for extra in extras)

    def take(self, line: Dict[str, Any]) -> List[Need]:
        requirement = parse(line["text"])
        if not self.holds(requirement, [""]):
            return []
        need = need_of(requirement)
        if "file" in line or "url" in line:
            if "url" in line:
                self.finder.index.require_grant(line["url"])
            need = replace(need, name=self.take_file(line))
        if line["hashes"]:
            self.finder.hashes[need.name] = set(line["hashes"])
        return [need]

    def take_file(self, line: Dict[str, Any]) -> str:
        file = File(**line["file"]) if "file" in line else file_at(line["url"], "url")
        file.subdirectory = line["subdirectory"]
        self.reader.web.download(file)
        if line["hashes"] and file.sha256 not in line["hashes"]:
            raise Fault("environment", f"{file.name} has the SHA-256 {file.sha256}, which no --hash allows")
        if self.finder.target.rank(file) is None:
            raise Fault("environment", f"{file.name} is not made for {self.finder.target}")
        metadata = self.reader.read(file)
        name = canonicalize_name(metadata.get("Name", ""))
        if line["name"] not in ("", name) and self.reader.is_readable(file):
            raise Fault("input", f"{file.name} holds {name}, not {line['name']}")
        name = line["name"] or name
        self.finder.direct[name] = Candidate(name, Version(metadata.get("Version", "0")), file=file)
        return str(name)

    def limits_on(self, name: str) -> List[Need]:
        return [*self.limits.get(name, []), *(wish for wish in self.wishes if wish.name == name)]

    def look_ahead(self, needs: List[Need]) -> None:
        """resolvelib asks about one package at a time, so the pages and files that it will want are got meanwhile."""
        for need in needs:
            all_needs = [need, *self.limits_on(need.name)]
            if need.name not in self.looked_ahead and not self.finder.is_at_hand(need.name, all_needs):
                self.looked_ahead.add(need.name)
                self.finder.index.listing(need.name)
                AHEAD.submit(self.read_likeliest, need.name, all_needs)

    def read_likeliest(self, name: str, needs: List[Need]) -> None:
        """Whatever goes wrong here is met again, and reported, if resolvelib does choose that release."""
        file = next(self.finder.matches(name, needs)).file
        is_sure = any(need.is_pin() for need in needs)
        if file and is_wheel(file) and (is_sure or file.has_metadata or 0 < file.size <= LARGEST_GUESS):
            self.reader.read(file)

    def identify(self, requirement_or_candidate: Any) -> str:
        item = requirement_or_candidate
        return f"{item.name}[{','.join(sorted(item.extras))}]" if item.extras else str(item.name)

    def narrow_requirement_selection(self, identifiers: Iterable[str], **_: Any) -> Iterable[str]:
        return identifiers

    def get_preference(self, identifier: str, information: Mapping[str, Any], **rest: Any) -> Any:
        name = identifier.split("[")[0]
        causes = rest.get("backtrack_causes", ())
        in_conflict = any(name in (cause.requirement.name, cause.parent and cause.parent.name) for cause in causes)
        pinned = name in self.finder.direct or any(entry.requirement.is_pin() for entry in information[identifier])
        return not pinned, not in_conflict, self.order.get(name, len(self.wanted)), identifier

    def find_matches(
        self, identifier: str, requirements: Mapping[str, Iterator[Need]], incompatibilities: Mapping[str, Any]
    ) -> Any:
        needs, refused = list(requirements[identifier]), set(incompatibilities[identifier])
        name, extras = needs[0].name, needs[0].extras
        needs += [*self.limits_on(name), *requirements.get(name, ())]
        return lambda: (
            match
            for found in self.finder.matches(name, needs)
            for match in [replace(found, extras=extras)]
            if match not in refused
        )

    def is_satisfied_by(self, requirement: Need, candidate: Candidate) -> bool:
        return requirement.allows(candidate.version)

    def get_dependencies(self, candidate: Candidate) -> List[Need]:
        itself = [Need(candidate.name, SpecifierSet(f"==={candidate.version}"))] if candidate.extras else []
        if candidate.file:
            python = python_range(self.reader.read(candidate.file).get("Requires-Python", ""))
            if not self.finder.target.allows(python):
                return [Need(PYTHON, SpecifierSet(python))]
        extras = candidate.extras | self.inherited_extras(candidate)
        needs = [] if "--no-deps" in self.finder.options else self.declared(candidate, extras)
        if self.follows_late_pins and self.is_late(candidate):
            needs = [replace(need, late=True) for need in needs]
        self.look_ahead(needs)
        return itself + needs

    def is_late(self, candidate: Candidate) -> bool:
        """A file that the manifest names has no date, and is as much a pin as any."""
        uploaded = candidate.file.uploaded[:10] if candidate.file else ""
        return uploaded > self.finder.as_of or candidate.name in self.finder.direct or bool(candidate.pinned)

    def inherited_extras(self, candidate: Candidate) -> FrozenSet[str]:
        """A pinned package's `depends` do not say which extras it asks for, so another release keeps the old one's."""
        earlier = self.finder.preferred.get(candidate.name, []) if candidate.file else []
        return frozenset(extra for package in earlier for extra in (package["details"] or {}).get("extras", []))

    def declared(self, candidate: Candidate, extras: FrozenSet[str]) -> List[Need]:
        """The dependencies whose markers hold in the sandbox."""
        spellings = {"", *extras}
        file = self.finder.file_of(candidate) if extras else candidate.file
        if file:
            metadata = self.reader.read(file)
            lines = metadata.get_all("Requires-Dist", [])
            offered = metadata.get_all("Provides-Extra", [])
            spellings |= {extra for extra in offered if canonicalize_name(extra) in extras}
        elif candidate.pinned:
            lines = candidate.pinned["depends"]
        else:
            lines = self.finder.installed[candidate.name]["requires"]
        needs = []
        for line in lines:
            # The marker comes first, since a broken line that nobody asked for does no harm.
            head, _, marker = line.rpartition(";")
            asker = f"{candidate.name} {candidate.version}"
            if head and "://" not in line and not self.holds(parse(f"name;{marker}", asker), spellings):
                continue
            requirement = parse(line, asker)
            if not self.holds(requirement, spellings):
                continue
            if requirement.url and canonicalize_name(requirement.name) not in self.finder.direct:
                raise Fault("environment", f"{candidate.name} needs `{line}`", "Add that line to the pip packages.")
            needs.append(need_of(requirement))
        return needs
