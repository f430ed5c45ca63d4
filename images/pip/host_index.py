"""Where packages come from: the user's sources, changed by the options that a manifest gives."""

from concurrent.futures import Future
from pathlib import Path
from typing import Any, Dict, List
from urllib.parse import unquote, urlsplit

from host_files import version_of
from host_web import Fault, File, LinkPage, Web, file_at, without_login
from pip._internal.models.index import PyPI
from pip._vendor.packaging.version import Version

Releases = Dict[Version, List[File]]  # newest first


def read_folder(folder: Path) -> List[File]:
    """Only the user's own configuration can name a folder."""
    folder = folder.expanduser().absolute()
    page = folder / "index.html" if folder.is_dir() else folder
    if page.suffix == ".html" and page.is_file():
        files = LinkPage(page.as_uri(), "index", page.read_text(encoding="utf-8")).files
    else:
        files = [file_at(path.as_uri(), "index") for path in sorted(folder.glob("*"))]
    for file in files:
        file.path = unquote(urlsplit(file.url).path) if file.url.startswith("file:") else ""
    return files


class Index:
    def __init__(self, web: Web, options: List[Dict[str, Any]], granted: bool) -> None:
        self.web, self.granted = web, granted
        settings = web.settings
        self.listings: Dict[str, Future[Releases]] = {}
        self.skipped: Dict[str, Fault] = {}  # the further indexes that did not answer
        own = [] if settings.no_index else [settings.index_url, *settings.extra_index_urls]
        self.main: str = settings.index_url
        self.indexes = [(url, "index") for url in own]
        self.link_pages = [(url, "index") for url in settings.find_links]
        self.loose_files: List[File] = []
        self.known = {without_login(url).rstrip("/") for url in [*own, *settings.find_links, PyPI.simple_url]}
        for option in options:
            self.apply(option)

    def apply(self, option: Dict[str, Any]) -> None:
        name, value = option["name"], option["value"]
        if "file" in option:
            self.loose_files.append(File(**option["file"]))
        elif name == "--no-index":
            self.indexes = []
        elif name == "--trusted-host":
            if value not in {urlsplit(url).netloc for url in [*self.known, PyPI.url]} | {PyPI.file_storage_domain}:
                self.require_grant(f"{name} {value}")
            if self.granted:
                self.web.session.add_trusted_host(value, suppress_logging=True)
        elif name in ("--index-url", "--extra-index-url", "--find-links"):
            if without_login(value).rstrip("/") in self.known:
                return
            self.require_grant(f"{name} {value}")
            if name == "--index-url":
                self.indexes = [index for index in self.indexes if index[0] != self.main]
                self.main = value
            (self.link_pages if name == "--find-links" else self.indexes).append((value, "extra"))

    def require_grant(self, what: str) -> None:
        if not self.granted:
            raise Fault("grant", f"the pip line `{what}`")

    def listing(self, project: str) -> "Future[Releases]":
        """Asking early lets pages load side by side."""
        if project not in self.listings:
            self.listings[project] = self.web.pool.submit(self.list_releases, project)
        return self.listings[project]

    def list_releases(self, project: str) -> Releases:
        files = list(self.loose_files)
        for url, origin in self.link_pages:
            files += self.read_source(url, url, origin)
        for url, origin in self.indexes:
            files += self.read_source(url, f"{url.rstrip('/')}/{project}/", origin)
        releases: Releases = {}
        for file in files:
            version = version_of(file.name, project)
            if version is not None:
                releases.setdefault(version, []).append(file)
        return dict(sorted(releases.items(), key=lambda release: release[0], reverse=True))

    def read_source(self, source: str, url: str, origin: str) -> List[File]:
        """As with pip, a source that fails is left out, unless it is the main index. pip's retries take seconds."""
        if not url.startswith(("http://", "https://")):
            return read_folder(Path(unquote(urlsplit(url).path) if url.startswith("file:") else url))
        if source == self.main or self.web.offline:
            return self.web.page(url, origin)
        if source not in self.web.failed_indexes:
            try:
                return self.web.page(url, origin)
            except Fault as fault:
                if fault.kind != "machine":
                    raise
                self.web.failed_indexes[source] = fault
        self.skipped[source] = self.web.failed_indexes[source]
        return []
