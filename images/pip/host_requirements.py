"""Reads requirements alike with every release of pip, whose own parser has grown stricter over the years."""

import re
from dataclasses import dataclass
from typing import FrozenSet

from host_web import Fault
from pip._vendor.packaging.requirements import InvalidRequirement, Requirement
from pip._vendor.packaging.specifiers import SpecifierSet
from pip._vendor.packaging.utils import canonicalize_name
from pip._vendor.packaging.version import InvalidVersion, Version

PYTHON = "<python>"
CLAUSE = re.compile(r"\s*(===|[<>=!~]=|[<>])\s*(\S+?)(\.?\*)?\s*")
REQUIREMENT = re.compile(r"(\s*[\w.-]+\s*(?:\[[^\]]*\])?\s*)\(?([<>=!~\s][^;()@]*)\)?\s*(;.*)?", re.DOTALL)


@dataclass(frozen=True)
class Need:
    name: str
    specifier: SpecifierSet
    extras: FrozenSet[str] = frozenset()
    late: bool = False  # whether a release from after as_of may meet it

    def __str__(self) -> str:
        return f"{'Python' if self.name == PYTHON else self.name}{self.specifier}"

    def is_pin(self) -> bool:
        return any(part.operator in ("==", "===") and "*" not in part.version for part in self.specifier)

    def allows(self, version: Version) -> bool:
        return bool(self.specifier.contains(version, prereleases=True))

    def names_a_prerelease(self) -> bool:
        versions = (part.version.rstrip(".*") for part in self.specifier if part.operator != "!=")
        return any(is_version(version) and Version(version).is_prerelease for version in versions)


def is_version(text: str) -> bool:
    try:
        Version(text)
    except InvalidVersion:
        return False
    return True


def repaired_clause(clause: str) -> str:
    """Old packages say ">=3.6.*" and ">dev". What is no version sorted below all that are, so it is no lower bound."""
    parts = CLAUSE.fullmatch(clause)
    if not parts:
        return clause.strip()
    relation, version, star = parts.groups()
    if relation in (">", ">=", "!=") and not is_version(version):
        return ""
    if relation[0] in "<>":
        return relation + version.partition("+")[0]
    return relation + version + (".*" if star else "")


def repaired(clauses: str) -> str:
    return ",".join(filter(None, map(repaired_clause, clauses.split(","))))


def python_range(requires_python: str) -> str:
    """Empty for a Requires-Python that is no range, which pip ignores."""
    text = repaired(requires_python)
    clauses = [CLAUSE.fullmatch(clause) for clause in text.split(",")]
    sound = all(
        parts and is_version(parts[2]) and (parts[1] != "~=" or ("." in parts[2] and not parts[3])) for parts in clauses
    )
    return text if sound else ""


def parse(text: str, asker: str = "") -> Requirement:
    """`asker` is the package whose metadata has the line; the manifest has no name."""
    parts = REQUIREMENT.fullmatch(text)
    try:
        return Requirement(f"{parts[1]}{repaired(parts[2])} {parts[3] or ''}" if parts else text)
    except InvalidRequirement as error:
        whose = f" of {asker}" if asker else ""
        message = f"cannot read the requirement `{text}`{whose}: {str(error).splitlines()[0]}"
        raise Fault("environment" if asker else "input", message) from None


def need_of(requirement: Requirement) -> Need:
    extras = frozenset(canonicalize_name(extra) for extra in requirement.extras)
    return Need(canonicalize_name(requirement.name), requirement.specifier, extras)
