"""Calls one PEP 517 hook on the source package /reprobox/in. Its build tools, and nothing else, can be imported."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from typing import Any, Dict

HOOK, FILE_NAME, BACKEND, TOOLS = sys.argv[1:]

# Every Python that the build starts reads this, as in pip's isolated builds.
SITE_CUSTOMIZE = f"""
import site, sys
hidden = tuple(site.getsitepackages())
sys.path[:] = [folder for folder in sys.path if not folder.startswith(hidden)]
site.addsitedir({TOOLS!r})
"""

CALL_HOOK = """
import functools, importlib, json, os, sys
hook, backend = sys.argv.pop(1), json.loads(sys.argv.pop(1))
sys.path[:0] = map(os.path.abspath, backend["path"])
module, _, rest = backend["name"].partition(":")
builder = functools.reduce(getattr, filter(None, rest.split(".")), importlib.import_module(module))
result = builder.build_wheel("/reprobox/out") if hook == "build_wheel" else getattr(builder, hook, list)()
with open("/reprobox/out/answer", "w") as out:
    json.dump(result, out)
"""


def unpack() -> str:
    os.makedirs("/reprobox/source")
    os.symlink("/reprobox/in", f"/reprobox/{FILE_NAME}")
    if FILE_NAME.endswith(".zip"):
        with zipfile.ZipFile("/reprobox/in") as archive:
            for member in archive.infolist():
                path = archive.extract(member, "/reprobox/source")
                if member.external_attr >> 16 & 0o111:
                    os.chmod(path, 0o755)
    else:
        shutil.unpack_archive(f"/reprobox/{FILE_NAME}", "/reprobox/source")
    entries = [f"/reprobox/source/{name}" for name in os.listdir("/reprobox/source")]
    return entries[0] if len(entries) == 1 and os.path.isdir(entries[0]) else "/reprobox/source"


def make_repository(source: str, checkout: Dict[str, Any]) -> str:
    """Makes a repository that git describes as it did the user's, though it has none of that one's history."""
    top = "/reprobox/checkout"
    project = os.path.normpath(f"{top}/{checkout['prefix']}")
    os.renames(source, project)

    def git(*arguments: str, given: str = "", folder: str = top) -> bytes:
        return subprocess.check_output(["git", *arguments], input=os.fsencode(given), cwd=folder)

    git("init", "--quiet")
    git(
        "update-index",
        "--add",
        "-z",
        "--stdin",
        given="".join(f"{name}\0" for name in checkout["tracked"]),
        folder=project,
    )
    tree = git("write-tree").decode().strip()
    commit = f"commit refs/heads/made\ncommitter reprobox <> {checkout['time']} +0000\ndata 0\n"
    tag = (
        f"tag {checkout['tag']}\nfrom refs/heads/made\ntagger reprobox <> 0 +0000\ndata 0\n" if checkout["tag"] else ""
    )
    git("fast-import", "--quiet", given=f'{commit}M 040000 {tree} ""\n\n{tag}' + f"{commit}\n" * checkout["distance"])
    if checkout["distance"]:  # the version then holds the commit's name, so ours stands in for the user's
        git("update-ref", f"refs/replace/{checkout['commit']}", "refs/heads/made")
    with open(f"{top}/.git/HEAD", "w", encoding="utf-8") as head:
        head.write(f"{checkout['commit']}\n" if checkout["distance"] else "ref: refs/heads/made\n")
    if checkout["dirty"]:
        with open(f"{top}/.git_dirty", "w", encoding="utf-8"):
            git("add", "--force", ".git_dirty")
    return project


def project_folder() -> str:
    source = unpack()
    note = f"{source}/.git_checkout.json"
    if os.path.exists(note) and shutil.which("git"):
        with open(note, encoding="utf-8") as text:
            checkout = json.load(text)
        os.remove(note)
        source = make_repository(source, checkout)
    subdirectory = json.loads(BACKEND).get("subdirectory", "")
    if not os.path.isdir(f"{source}/{subdirectory}"):
        sys.exit(f"{FILE_NAME} has no folder {subdirectory}")
    return f"{source}/{subdirectory}"


def main() -> int:
    os.makedirs("/reprobox/hook")
    for name, text in [("sitecustomize", SITE_CUSTOMIZE), ("reprobox_hook", CALL_HOOK)]:
        with open(f"/reprobox/hook/{name}.py", "w", encoding="utf-8") as out:
            out.write(text)
    os.environ["PYTHONPATH"] = "/reprobox/hook"
    os.environ["PATH"] = os.path.normpath(f"{TOOLS}/../../../bin") + ":" + os.environ["PATH"]
    os.environ["SOURCE_DATE_EPOCH"] = "315532800"  # 1980, the first year that a zip file can hold
    return subprocess.call([sys.executable, "/reprobox/hook/reprobox_hook.py", HOOK, BACKEND], cwd=project_folder())


sys.exit(main())
