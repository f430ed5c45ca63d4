"""Answers reprobox's questions: a line of JSON on stdin, a line of JSON on stdout. It uses the host's pip."""

import json
import os
import queue
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, Dict, List, Optional

from host_explain import nearest, versions_on
from host_finder import Finder
from host_index import Index
from host_metadata import MetadataReader, NeedsBuild, build_system_of
from host_requirements import Need
from host_resolver import Provider
from host_solve import solve
from host_web import Fault, File, Web, file_at
from pip._vendor.packaging.specifiers import SpecifierSet

Answer = Dict[str, Any]


def resolve(question: Answer, index: Index, spare: Optional[Index]) -> Answer:
    shuts_others_out = any(option["name"] in ("--no-index", "--index-url") for option in question["options"])
    finder = Finder(question, index, None if shuts_others_out else spare)
    reader = MetadataReader(index.web, Path(question["cache"]), question["built"])
    return solve(Provider(question, finder, reader), question["tools_of"])


def fetch_one(package: Answer, index: Index, urls: List[str]) -> str:
    if (package["details"] or {}).get("origin") == "url":
        files = [file_at(url, "url") for url in urls]
    else:
        files = [file for release in index.listing(package["name"]).result().values() for file in release]
    files = [file for file in files if file.name == package["file"]]
    if not files:
        pin = Need(package["name"], SpecifierSet(f"==={package['version']}"))
        others = nearest(versions_on(index, pin.name), pin)
        message = f"{package['file']} is no longer published" + (f"; the nearest are {others}" if others else "")
        raise Fault("environment", message, "Pin another version and run `reprobox lock` again.")
    file = next((file for file in files if file.sha256 == package["sha256"]), files[0])
    return index.web.download(replace(file, sha256=package["sha256"], checked=False))


def fetch(question: Answer, index: Index) -> Answer:
    packages = sorted(question["packages"], key=lambda package: package["size"], reverse=True)
    with ThreadPoolExecutor(8) as pool:
        paths = pool.map(lambda package: fetch_one(package, index, question.get("urls", [])), packages)
        return {"paths": {package["sha256"]: path for package, path in zip(packages, paths)}}


def releases(question: Answer, index: Index) -> Answer:
    for name in question["names"]:
        index.listing(name)
    return {"releases": {name: list(map(str, versions_on(index, name))) for name in question["names"]}}


def do_task(question: Answer, index: Index, spare: Optional[Index]) -> Answer:
    if question["task"] == "resolve":
        return resolve(question, index, spare)
    if question["task"] == "build_system":
        return build_system_of(File(**question["file"]))
    return {"fetch": fetch, "releases": releases}[question["task"]](question, spare or index)


def answer(question: Answer, web: Web) -> Answer:
    index = Index(web, question.get("options", []), question["granted"])
    spare = Index(web, question["spare"], question["granted"]) if question["spare"] else None

    def skipped() -> List[Fault]:
        return [fault for source in filter(None, [index, spare]) for fault in list(source.skipped.values())]

    try:
        reply = do_task(question, index, spare)
    except Fault as fault:
        # The index that did not answer may have what is missing.
        raise (skipped() or [fault])[0] if fault.kind == "environment" else fault from None
    reply.setdefault("warnings", []).extend(f"going on without an index: {fault}" for fault in skipped())
    return reply


def read_questions(questions: "queue.Queue[bytes]") -> None:
    """Ends the process when reprobox has gone, even in the middle of a download."""
    with open(os.dup(0), "rb") as lines:
        for line in lines:
            questions.put(line)
    os._exit(0)


def main() -> None:
    questions: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=read_questions, args=[questions], daemon=True).start()
    web = None
    while True:
        question = json.loads(questions.get())
        web = web or Web(Path(question["scratch"]), question["offline"])
        try:
            reply = answer(question, web)
        except (Fault, NeedsBuild) as stop:
            reply = stop.answer
        sys.stdout.write(f"\nanswer {json.dumps(reply)}\n")  # a keyring may have printed something
        sys.stdout.flush()
