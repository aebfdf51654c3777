"""A GitHub repository as one text: its README, its layout and its files."""

import asyncio
import base64
import io
import json
import re
import tarfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from citewell.errors import ServiceError, UnreadableError
from citewell.evidence.sources import Document, Mark, Snapshot
from citewell.evidence.text import normalise
from citewell.inference.language.endpoints import read_key
from citewell.readers.text import decode
from citewell.web.deadline import Deadline
from citewell.web.http import Http, Reply, TooLargeError

if TYPE_CHECKING:
    from citewell.readers.pool import ReaderPool

_HOST = r"https?://(?:www\.)?github\.com/"
# These look like owners, but are GitHub's own pages.
_NOT_OWNERS = (
    "about|advisories|apps|collections|features|marketplace|orgs|resources|sponsors|topics"
)
_REPOSITORY = re.compile(
    rf"{_HOST}(?!(?:{_NOT_OWNERS})/)([\w-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/tree/([^/?]+)(/[^?]*?)?)?/?(\?.*)?"
)
_GENERATED = re.compile(r"(^|/)(node_modules|vendor|dist)/|[.-]lock(\.json)?$|\.(min\.js|svg|map)$")
_FILE_BYTES = 200_000
_DIGEST_BYTES = 5_000_000
_UNPACKED_BYTES = 500_000_000
_MOST_FILES = 50_000
_ARCHIVE_SECONDS = 60
_MOST_REDIRECTS = 4


@dataclass(frozen=True)
class Repository:
    name: str
    branch: str
    folder: str


def repository(url: str) -> Repository | None:
    match = _REPOSITORY.fullmatch(url)
    return Repository(match[1], match[2] or "", (match[3] or "").strip("/")) if match else None


def raw_address(url: str) -> str:
    """The file itself in place of GitHub's page about it. Other addresses are unchanged."""
    return re.sub(f"^{_HOST}([^/]+/[^/]+)/blob/", r"https://raw.githubusercontent.com/\1/", url)


@dataclass(frozen=True)
class GitHub:
    environment: Mapping[str, str]
    http: Http
    pool: "ReaderPool"
    seconds: float

    async def digest(self, place: Repository) -> Document:
        path = f"{place.name}/tarball/{place.branch}".rstrip("/")
        archive = await self._get(path, max(self.seconds, _ARCHIVE_SECONDS), as_user=True)
        try:
            files = await asyncio.to_thread(_unpack, archive, place.folder)
        except (tarfile.TarError, EOFError, zlib.error):
            raise ServiceError("GitHub sent a damaged archive") from None
        texts = await asyncio.gather(*(self._text_of(*file) for file in files.items()))
        return _document(place, _lay_out(dict(zip(files, texts, strict=True))))

    async def readme(self, place: Repository, *, as_user: bool) -> Document:
        """Without `as_user` no token is sent, so a link that was found opens nothing private."""
        path = f"{place.name}/readme/{place.folder}".rstrip("/")
        query = f"?ref={place.branch}" if place.branch else ""
        reply = await self._get(path + query, self.seconds, as_user)
        try:
            file = json.loads(reply)
            data, name = base64.b64decode(file["content"]), file["name"]
        except (ValueError, LookupError, TypeError):
            raise ServiceError("GitHub's reply could not be understood") from None
        return _document(place, (await self.pool.read_bytes(data, name)).snapshot)

    async def _get(self, path: str, seconds: float, as_user: bool) -> bytes:
        base = (self.environment.get("CITEWELL_GITHUB_URL") or "https://api.github.com").rstrip("/")
        token = read_key(self.environment, "GITHUB_TOKEN") if as_user else ""
        url, deadline = f"{base}/repos/{path}", Deadline(seconds)
        for _ in range(_MOST_REDIRECTS):
            headers = {"Accept": "application/vnd.github+json"}
            if token and url.startswith(f"{base}/"):
                headers["Authorization"] = f"Bearer {token}"
            reply = await self.http.request(url, deadline, headers=headers, is_final=_is_spent)
            if reply.redirect is None:
                break
            url = reply.redirect
        _check(reply)
        return reply.body

    async def _text_of(self, path: str, data: bytes) -> str:
        """Prose is laid out by its reader. All else is code, kept as it is."""
        if data and (_is_readme(path) or path.endswith((".md", ".rst", ".txt"))):
            with suppress(UnreadableError):
                return (await self.pool.read_bytes(data, path)).snapshot.text
        code = re.sub("^```", " ```", normalise(decode(data)).rstrip(), flags=re.MULTILINE)
        return code and f"```\n{code}\n```"


def _is_spent(reply: Reply) -> bool:
    return reply.headers.get("x-ratelimit-remaining") == "0"


def _check(reply: Reply) -> None:
    if reply.status == 401:
        raise UnreadableError("GitHub refused the token in GITHUB_TOKEN")
    if reply.status == 404:
        raise UnreadableError("no such repository or branch (a private one needs GITHUB_TOKEN)")
    if reply.status in (403, 429):
        raise ServiceError("GitHub's rate limit is reached (GITHUB_TOKEN raises it)")
    if reply.status != 200:
        raise ServiceError(f"GitHub answered {reply.status}")


def _unpack(archive: bytes, folder: str) -> dict[str, bytes]:
    """Every file's path, with its content unless it is binary, generated or past the limits."""
    files: dict[str, bytes] = {}
    room = _DIGEST_BYTES
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r|gz") as tar:
        for count, member in enumerate(tar):
            if member.offset_data + member.size > _UNPACKED_BYTES or count > _MOST_FILES:
                raise TooLargeError(f"it has more than 500 MB or {_MOST_FILES:,} files unpacked")
            path = normalise(member.name.partition("/")[2])
            if not member.isfile() or (folder and not path.startswith(f"{folder}/")):
                continue
            fits = member.size <= (_FILE_BYTES if _is_readme(path) else min(room, _FILE_BYTES))
            stream = tar.extractfile(member) if fits and not _GENERATED.search(path) else None
            data = stream.read() if stream else b""
            files[path] = b"" if b"\0" in data else data
            room -= len(files[path])
    if not files:
        raise UnreadableError("it holds no files")
    return files


def _is_readme(path: str) -> bool:
    return path.lower().startswith("readme") and "/" not in path


def _lay_out(files: Mapping[str, str]) -> Snapshot:
    paths = sorted(files)
    layout = "\n".join(f"- {path}{'' if files[path] else ' (not read)'}" for path in paths)
    parts = [(path, files[path]) for path in paths if files[path] and _is_readme(path)]
    parts.append(("Layout", layout))
    parts += [(path, files[path]) for path in paths if files[path] and not _is_readme(path)]
    text, marks = "", []
    for label, body in parts:
        marks.append(Mark(len(text), label))
        text += f"# {label}\n\n{body.strip()}\n\n"
    return Snapshot(text.rstrip(), "github", tuple(marks))


def _document(place: Repository, snapshot: Snapshot) -> Document:
    return Document(snapshot, title=place.name, author=place.name.partition("/")[0])
