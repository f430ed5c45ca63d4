"""Runs the resolver, and turns its choice into the packages of a lock."""

from dataclasses import replace
from typing import Any, Dict, List

from host_explain import explain
from host_files import build_of
from host_finder import Candidate, Package
from host_metadata import key_of
from host_requirements import Need, python_range
from host_resolver import Provider
from host_web import Fault, File
from pip._vendor import resolvelib
from pip._vendor.packaging.utils import canonicalize_name

MAX_ROUNDS = 200_000  # pip's own limit
Chosen = Dict[str, Candidate]  # by name, and again by name[extras]


def choose(provider: Provider, tools_of: str) -> Chosen:
    """What stands in the way is loosened a step at a time, so that nothing is loosened which need not be.

    First as_of gives way for what a later pin needs, and for build tools. Then the wishes that are in conflict go.
    """
    while True:
        resolver: Any = resolvelib.Resolver(provider, resolvelib.BaseReporter())  # type: ignore[arg-type]
        try:
            return dict(resolver.resolve(provider.wanted, max_rounds=MAX_ROUNDS).mapping)
        except resolvelib.ResolutionTooDeep:
            raise Fault("environment", "the pip specs leave too many choices", "Pin more of them.") from None
        except resolvelib.ResolutionImpossible as error:
            causes = list(error.causes)
        in_conflict = {item.name for cause in causes for item in cause if item}
        if provider.finder.as_of and not provider.follows_late_pins:
            provider.follows_late_pins = True
            provider.wanted = [replace(need, late=bool(tools_of)) for need in provider.wanted]
            provider.wishes = [replace(wish, late=True) for wish in provider.wishes]
        elif provider.wishes:
            kept = [wish for wish in provider.wishes if wish.name not in in_conflict]
            provider.wishes = kept if len(kept) < len(provider.wishes) else []
        else:
            raise explain(provider, causes, f"the build of {tools_of}" if tools_of else "the manifest")


def with_needs_of_extras(provider: Provider, needs: List[Need], chosen: Chosen) -> List[Need]:
    """What an extra needs is charged to whoever asks for it."""
    needs = [need for need in needs if need.name in chosen]
    for need in needs:
        if need.extras:
            base = provider.declared(chosen[need.name], frozenset())
            more = provider.declared(chosen[need.name], need.extras)
            needs += [other for other in more if other not in base and other not in needs and other.name in chosen]
    return needs


def package_of(provider: Provider, candidate: Candidate, file: File, chosen: Chosen) -> Package:
    extras = provider.inherited_extras(candidate)
    needs = with_needs_of_extras(provider, provider.declared(candidate, extras), chosen)
    needs = [need for need in needs if need.name != candidate.name]
    details = {
        "origin": file.origin,
        "requires_python": python_range(provider.reader.read(file).get("Requires-Python", "")),
        "beneath": sorted({need.name for need in needs if not (chosen[need.name].file or chosen[need.name].pinned)}),
        "extras": sorted(extras.union(*(other.extras for other in chosen.values() if other.name == candidate.name))),
    }
    return {
        "name": candidate.name,
        "version": str(candidate.version),
        "build": build_of(file),
        "sha256": file.sha256,
        "file": file.name,
        "size": file.size,
        "depends": sorted({str(need) for need in needs if need.allows(chosen[need.name].version)}),
        "details": {key: value for key, value in details.items() if value},
    }


def missing_extras(provider: Provider, chosen: Chosen) -> List[str]:
    warnings = []
    for need in provider.wanted:
        file = chosen[need.name].file
        if file and need.extras and provider.reader.is_readable(file):
            offered = map(canonicalize_name, provider.reader.read(file).get_all("Provides-Extra", []))
            warnings += [f"{file.name} has no extra named {extra}" for extra in sorted(need.extras - set(offered))]
    return warnings


def solve(provider: Provider, tools_of: str) -> Dict[str, Any]:
    chosen = choose(provider, tools_of)
    plain = [chosen[name] for name in sorted(chosen) if not chosen[name].extras]
    files = {candidate.name: candidate.file for candidate in plain if candidate.file}
    web = provider.reader.web
    for file, size in zip(files.values(), web.pool.map(web.size_of, files.values())):
        file.size = size
    packages = [
        candidate.pinned or package_of(provider, candidate, files[candidate.name], chosen)
        for candidate in plain
        if candidate.pinned or candidate.file
    ]
    return {
        "packages": packages,
        "keys": {name: key_of(file) for name, file in files.items()},
        "paths": {file.sha256: file.path for file in files.values() if file.path},
        "wanted": sorted({str(need) for need in with_needs_of_extras(provider, provider.wanted, chosen)}),
        "warnings": missing_extras(provider, chosen),
    }
