"""What a package file says about itself."""

import hashlib
import posixpath
import re
import tarfile
import zipfile
from email.message import Message
from email.parser import HeaderParser
from pathlib import Path
from typing import Any, Dict, List, Optional

from host_files import SOURCE_SUFFIX, is_wheel
from host_requirements import is_version
from host_web import Fault, File, Web, write_whole
from pip._vendor import tomli

METADATA_LIMIT = 16 << 20


def member_text(path: str, name: str, pattern: str) -> Optional[str]:
    try:
        if name.endswith((".whl", ".zip")):
            with zipfile.ZipFile(path) as bundle:
                found = [entry for entry in bundle.namelist() if re.fullmatch(pattern, entry)]
                return bundle.open(found[0]).read(METADATA_LIMIT).decode(errors="replace") if found else None
        with tarfile.open(path) as archive:
            member = next((entry for entry in archive if entry.isfile() and re.fullmatch(pattern, entry.name)), None)
            content = archive.extractfile(member) if member else None
            return content.read(METADATA_LIMIT).decode(errors="replace") if content else None
    except (zipfile.BadZipFile, tarfile.TarError, EOFError) as error:
        raise Fault("environment", f"{name} is not a Python package: {error}") from None


def project_text(source: File, pattern: str) -> str:
    """A file of a source package's project, or nothing."""
    folder = re.escape(posixpath.normpath(source.subdirectory) + "/") if source.subdirectory else ""
    return member_text(source.path, source.name, rf"(\./)?[^/]+/{folder}{pattern}") or ""


def pyproject_of(source: File) -> Dict[str, Any]:
    try:
        return dict(tomli.loads(project_text(source, r"pyproject\.toml")))
    except tomli.TOMLDecodeError as error:
        raise Fault("environment", f"pyproject.toml of {source.name}: {error}") from None


def key_of(source: File) -> str:
    return f"{source.sha256}/{source.subdirectory}"


def build_system_of(source: File) -> Dict[str, Any]:
    system = pyproject_of(source).get("build-system", {})
    backend = {
        "name": system.get("build-backend", "setuptools.build_meta:__legacy__"),
        "path": system.get("backend-path", []),
    }
    return {
        "requires": system.get("requires", []) + ([] if "build-backend" in system else ["setuptools", "wheel"]),
        "backend": {**backend, "subdirectory": source.subdirectory} if source.subdirectory else backend,
    }


def egg_requirements(source: File) -> List[str]:
    """Those that hold everywhere: the lines above the first section."""
    return project_text(source, r"(src/|lib/)?[^/]+\.egg-info/requires\.txt").partition("\n[")[0].split("\n")


def declared_metadata(source: File) -> Message:
    """As much as can be told of a source package that does not build."""
    metadata = HeaderParser().parsestr(project_text(source, "PKG-INFO"))
    project = pyproject_of(source).get("project", {})
    if "Name" not in metadata:
        setup = project_text(source, r"setup\.cfg") + project_text(source, r"setup\.py")
        named = re.search(r"""\bname\s*=\s*["']([\w.-]+)["']|^name\s*=\s*([\w.-]+)\s*$""", setup, re.MULTILINE)
        stem = re.sub(r"-\d.*", "", SOURCE_SUFFIX.sub("", source.name))
        metadata["Name"] = project.get("name") or (named and (named[1] or named[2])) or stem
    in_name = re.search(r"-(\d.*)", SOURCE_SUFFIX.sub("", source.name))
    version = str(metadata.get("Version") or project.get("version") or (in_name and in_name[1]))
    del metadata["Version"]
    metadata["Version"] = version if is_version(version) else "0"
    if "Requires-Dist" not in metadata:
        for line in project.get("dependencies") or egg_requirements(source):
            if line.strip() and not line.startswith("["):
                metadata["Requires-Dist"] = line.strip()
    return metadata


class NeedsBuild(Exception):
    """Only running a source package tells what it needs, and that must happen in the sandbox."""

    def __init__(self, source: File) -> None:
        super().__init__(source.name)
        facts = {"key": key_of(source), "file": source.name, "path": source.path, "uploaded": source.uploaded[:10]}
        self.answer = {"build": facts, **build_system_of(source)}


class MetadataReader:
    """Any thread may use it."""

    def __init__(self, web: Web, cache: Path, built: Dict[str, Optional[str]]) -> None:
        """`built` maps a source package's key to the wheel that the sandbox made of it, or to None if that failed."""
        self.web, self.cache, self.built = web, cache, built
        self.seen: Dict[str, Message] = {}

    def read(self, file: File) -> Message:
        key = f"{file.url or file.path} {file.subdirectory}"
        if key not in self.seen:
            self.seen[key] = HeaderParser().parsestr(self.of_wheel(file)) if is_wheel(file) else self.of_source(file)
        return self.seen[key]

    def is_readable(self, file: File) -> bool:
        """False for a source package that does not build, whose metadata is a guess."""
        return is_wheel(file) or self.built[key_of(file)] is not None

    def of_source(self, file: File) -> Message:
        self.web.download(file)
        if key_of(file) not in self.built:
            raise NeedsBuild(file)
        wheel = self.built[key_of(file)]
        return HeaderParser().parsestr(self.in_wheel(wheel, file)) if wheel else declared_metadata(file)

    def of_wheel(self, file: File) -> str:
        if file.path or not file.sha256:
            return self.in_wheel(self.web.download(file), file)
        # The address is in the key, so that no index can speak for another's file.
        saved = self.cache / hashlib.sha256(f"{file.url} {file.sha256}".encode()).hexdigest()
        if not saved.exists():
            write_whole(saved, self.published(file) or self.in_wheel(self.web.download(file), file))
        return saved.read_text(encoding="utf-8")

    def published(self, file: File) -> str:
        if not file.has_metadata:
            return ""
        reply = self.web.get(file.url + ".metadata", accept="text/plain, */*", missing=(403, 404))
        return str(reply.content.decode(errors="replace")) if reply.ok else ""

    @staticmethod
    def in_wheel(path: str, file: File) -> str:
        text = member_text(path, ".whl" if not is_wheel(file) else file.name, r"[^/]+\.dist-info/METADATA")
        if text is None:
            raise Fault("environment", f"{file.name} has no METADATA")
        return text
