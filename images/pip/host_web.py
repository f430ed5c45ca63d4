"""Reads index pages and downloads files through pip's own session, with the user's proxy, certificates and logins.

Like every host_*.py it runs on the host, so it reads archives and never runs anything in them.
"""

import hashlib
import json
import os
import re
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, Dict, List, Optional, Tuple
from urllib.parse import unquote, urljoin

from pip import __version__ as pip_version
from pip._internal.commands.index import IndexCommand
from pip._internal.models.link import Link
from pip._internal.network import session
from pip._vendor.requests import RequestException
from pip._vendor.urllib3.exceptions import HTTPError

JSON_PAGE = "application/vnd.pypi.simple.v1+json"
DOWNLOAD_ATTEMPTS = 3
SHA256 = re.compile(r"[0-9a-f]{64}")


class Fault(Exception):
    """Becomes a reprobox::Error. The kind "grant" stands for a missing --allow network."""

    def __init__(self, kind: str, message: str, remedy: str = "") -> None:
        super().__init__(without_login(message))
        self.kind = kind
        self.answer = {"fault": kind, "message": without_login(message), "remedy": remedy}


@dataclass
class File:
    name: str
    origin: str  # index (the user's), extra (an index that the manifest names), url or store
    url: str = ""
    path: str = ""  # once it is on this machine
    sha256: str = ""
    size: int = 0
    requires_python: str = ""
    uploaded: str = ""
    yanked: bool = False
    has_metadata: bool = False
    subdirectory: str = ""  # where a source package's project lies within it
    checked: bool = False  # whether `path` is known to have that hash


def without_login(text: str) -> str:
    return re.sub(r"//[^/\s]*@", "//", text)


def file_at(url: str, origin: str) -> File:
    address, _, fragment = url.partition("#")
    digest = fragment and re.search(r"sha256=([0-9a-f]{64})", fragment.lower())
    name = unquote(address.partition("?")[0]).rpartition("/")[2]
    return File(name, origin, address, sha256=digest[1] if digest else "")


def link_from(page: str, link: str) -> str:
    """urljoin is most of the time that a long page takes."""
    return link if link.startswith("https://") else urljoin(page, link)


class LinkPage(HTMLParser):
    def __init__(self, url: str, origin: str, text: str) -> None:
        super().__init__()
        self.url, self.origin = url, origin
        self.files: List[File] = []
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: List[Tuple[str, Optional[str]]]) -> None:
        values = {key: value or "" for key, value in attrs}
        if tag == "base" and "href" in values:
            self.url = urljoin(self.url, values["href"])
        if tag == "a" and "href" in values:
            file = file_at(link_from(self.url, values["href"]), self.origin)
            file.requires_python = values.get("data-requires-python", "")
            file.uploaded = values.get("data-upload-time", "")
            file.yanked = "data-yanked" in values
            file.has_metadata = "data-core-metadata" in values or "data-dist-info-metadata" in values
            self.files.append(file)


def files_in_json(url: str, origin: str, text: str) -> List[File]:
    files = []
    for entry in json.loads(text).get("files", []):
        file = file_at(link_from(url, entry["url"]), origin)
        digest = entry.get("hashes", {}).get("sha256", "").lower()
        file.sha256 = digest if SHA256.fullmatch(digest) else ""
        file.size = int(entry.get("size") or 0)
        file.requires_python = entry.get("requires-python") or ""
        file.uploaded = entry.get("upload-time") or ""
        file.yanked = bool(entry.get("yanked"))
        file.has_metadata = bool(entry.get("core-metadata") or entry.get("dist-info-metadata"))
        files.append(file)
    return files


def write_whole(path: Path, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as out:
        out.write(text)
    os.replace(out.name, path)


class Web:
    """Lasts from one question to the next, and so do its connections and the pages that it has read."""

    def __init__(self, scratch: Path, offline: bool) -> None:
        command: Any = IndexCommand("install", "")  # the name picks the section of pip.conf
        self.settings, _ = command.parse_args(["--no-cache-dir"])
        # pip's own would start rustc and import setuptools to describe this machine.
        session.user_agent = lambda: f"pip/{pip_version} reprobox"  # type: ignore[assignment, unused-ignore]
        self.session = command._build_session(self.settings)
        self.session.adapters.pop("file://", None)  # else a link or a redirect could read this machine's files
        # --no-input would shut the keyring out as well as the prompt.
        self.session.auth._prompt_for_password = lambda _: (None, None, False)
        self.scratch, self.offline = scratch, offline
        self.pool = ThreadPoolExecutor(8)
        self.locks: Dict[str, threading.Lock] = {}
        self.pages: Dict[Tuple[str, str], List[File]] = {}
        self.failed_indexes: Dict[str, Fault] = {}

    def page(self, url: str, origin: str) -> List[File]:
        if not self.session.is_secure_origin(Link(url)):
            raise Fault("input", f"pip does not trust {url}", "Use https, or name the host with --trusted-host.")
        with self.locks.setdefault(url, threading.Lock()):
            if (url, origin) not in self.pages:
                self.pages[url, origin] = self.read_page(url, origin)
        return self.pages[url, origin]

    def read_page(self, url: str, origin: str) -> List[File]:
        reply = self.get(url, accept=f"{JSON_PAGE}, text/html; q=0.1", missing=(403, 404, 410))
        if not reply.ok:
            return []
        text = reply.content.decode(errors="replace")
        if JSON_PAGE in reply.headers.get("Content-Type", ""):
            return files_in_json(reply.url, origin, text)
        return LinkPage(reply.url, origin, text).files

    def get(self, url: str, accept: str = "*/*", missing: Tuple[int, ...] = ()) -> Any:
        if self.offline:
            raise Fault("machine", f"the pip packages need {url}", "Run once without --offline.")
        headers = {"Accept": accept, **({"Accept-Encoding": "identity"} if accept == "*/*" else {})}
        try:
            reply = self.session.get(url, headers=headers, stream=accept == "*/*")
        except (RequestException, HTTPError) as error:
            raise Fault("machine", f"cannot reach {url}: {error}", "Check the network and `pip config list`.") from None
        if not reply.ok and reply.status_code not in missing:
            raise Fault("machine", f"{url} answers {reply.status_code} {reply.reason}", "Check `pip config list`.")
        return reply

    def size_of(self, file: File) -> int:
        """An HTML index gives no sizes. They are only shown and compared, so a server need not tell."""
        if file.size or self.offline:
            return file.size
        try:
            reply = self.session.head(file.url, headers={"Accept-Encoding": "identity"}, allow_redirects=True)
            return int(reply.headers.get("Content-Length", 0)) if reply.ok else 0
        except (RequestException, HTTPError, ValueError):
            return 0

    def download(self, file: File) -> str:
        """Returns the file's path, once its content is known to have the hash that was promised."""
        with self.locks.setdefault(file.url or file.path, threading.Lock()):
            if not file.path:
                path = self.scratch / hashlib.sha256(file.url.encode()).hexdigest()
                if not path.exists():
                    self.save(file, path)
                file.path = str(path)
            if not file.checked:
                self.check(file)
        return file.path

    @staticmethod
    def check(file: File) -> None:
        digest = hashlib.sha256()
        with open(file.path, "rb") as content:
            for block in iter(lambda: content.read(1 << 20), b""):
                digest.update(block)
        if file.sha256 not in ("", digest.hexdigest()):
            message = f"{file.name} has the SHA-256 {digest.hexdigest()}, not {file.sha256}"
            raise Fault("machine", message, "The server or a proxy changed the file. Nothing of it was kept.")
        file.sha256, file.size, file.checked = digest.hexdigest(), os.path.getsize(file.path), True

    def save(self, file: File, path: Path) -> None:
        sys.stderr.write(f"downloading {file.size} {file.name}\n")
        sys.stderr.flush()
        for _ in range(DOWNLOAD_ATTEMPTS):
            with self.get(file.url) as reply, tempfile.NamedTemporaryFile(dir=self.scratch, delete=False) as out:
                try:
                    for block in reply.raw.stream(1 << 20, decode_content=False):
                        out.write(block)
                except HTTPError:
                    continue
                if out.tell() < int(reply.headers.get("Content-Length", 0)):
                    continue
            os.replace(out.name, path)
            return
        raise Fault("machine", f"the download of {file.url} broke off {DOWNLOAD_ATTEMPTS} times", "Try again later.")
