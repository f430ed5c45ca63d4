"""Says why some specs cannot be met."""

from typing import Any, List, Set

from host_finder import Finder
from host_index import Index
from host_requirements import PYTHON, Need
from host_resolver import Provider
from host_web import Fault
from pip._vendor.packaging.version import InvalidVersion, Version


def versions_on(index: Index, name: str) -> List[Version]:
    return sorted(index.listing(name).result())


def nearest(versions: List[Version], need: Need) -> str:
    try:
        wanted = Version(next(iter(need.specifier)).version.rstrip(".*"))
    except (InvalidVersion, StopIteration):
        return ", ".join(map(str, versions[-3:]))
    return ", ".join(map(str, [v for v in versions if v < wanted][-2:] + [v for v in versions if v > wanted][:2]))


def why_none(finder: Finder, need: Need) -> str:
    if need.name == PYTHON:
        return f"the sandbox has {finder.target}"
    if need.name in finder.direct:
        return f"the file that is given holds {need.name} {finder.direct[need.name].version}"
    versions = versions_on(finder.index, need.name)
    if not versions:
        return f"no index has a package named {need.name}"
    if not any(map(need.allows, versions)):
        return f"no such version is published; the nearest are {nearest(versions, need)}"
    if need.name in finder.hashes:
        return f"no file of it for {finder.target} has one of the given hashes"
    day = f" as of {finder.as_of}" if finder.as_of and not need.is_pin() and not need.late else ""
    usable = sorted({found.version for found in finder.matches(need.name, [])})
    others = f"; the nearest that do are {nearest(usable, need)}" if usable else ""
    return f"no file of it suits {finder.target}{day}{others}"


def explain(provider: Provider, causes: List[Any], asker: str) -> Fault:
    lines: Set[str] = set()
    remedy = ""
    for need, parent in causes:
        line = f"{parent.name} {parent.version} needs {need}" if parent else f"{asker} asks for {need}"
        if next(provider.finder.matches(need.name, [need]), None) is None:
            line += f", but {why_none(provider.finder, need)}"
        else:
            wanted = set(map(str, provider.wanted))
            for limit in map(str, provider.limits.get(need.name, [])):
                lines.add(f"{asker if limit in wanted else 'the manifest'} asks for {limit}")
            remedy = (
                "Loosen a spec. To install a full `pip freeze` as it is, conflicts and all, add the line --no-deps."
            )
        lines.add(line)
    shown = sorted(line for line in lines if not any(other.startswith(line + ", but") for other in lines))
    return Fault("environment", "\n  ".join(["the pip packages cannot be installed:", *shown[:12]]), remedy)
