"""A GitHub repository as one text: its README, its layout and its files."""

import asyncio
import io
import re
import tarfile
import zlib
from collections.abc import Mapping

from citewell.errors import ServiceError, UnreadableError
from citewell.evidence.sources import Document, Mark, Snapshot
from citewell.evidence.text import normalise
from citewell.web.http import Http

_HOST = r"https?://(?:www\.)?github\.com/"
_REPOSITORY = re.compile(
    _HOST + r"([\w-]+/[\w.-]+?)(?:\.git)?(?:/tree/([^/?]+)(/[^?]*?)?)?/?(\?.*)?"
)
_GENERATED = re.compile(r"(^|/)(node_modules|vendor|dist)/|[.-]lock(\.json)?$|\.(min\.js|svg|map)$")
_FILE_BYTES = 200_000
_DIGEST_BYTES = 5_000_000
_UNPACKED_BYTES = 500_000_000


def repository(url: str) -> tuple[str, str, str] | None:
    """The name, branch and folder that an address points to."""
    match = _REPOSITORY.fullmatch(url)
    return (match[1], match[2] or "", (match[3] or "").strip("/")) if match else None


def raw_address(url: str) -> str:
    """The file itself in place of GitHub's page about it. Other addresses are unchanged."""
    return re.sub(f"^{_HOST}([^/]+/[^/]+)/blob/", r"https://raw.githubusercontent.com/\1/", url)


async def digest(
    place: tuple[str, str, str], environment: Mapping[str, str], http: Http
) -> Document:
    name, branch, folder = place
    base = environment.get("CITEWELL_GITHUB_URL") or "https://api.github.com"
    url = f"{base.rstrip('/')}/repos/{name}/tarball/{branch}".rstrip("/")
    token = environment.get("GITHUB_TOKEN", "").strip()
    for _ in range(4):
        own = token and url.startswith(f"{base.rstrip('/')}/")
        headers = {"Authorization": f"Bearer {token}"} if own else {}
        reply = await http.request(url, seconds=60, headers=headers)
        if reply.redirect is None:
            break
        url = reply.redirect
    # These are not UnreadableError, which would be cached: a token can mend them.
    if reply.status != 200:
        reasons = {
            401: "GitHub refused the token in GITHUB_TOKEN",
            403: "GitHub's rate limit is reached (GITHUB_TOKEN raises it)",
            404: "no such repository or branch (a private one needs GITHUB_TOKEN)",
        }
        raise ServiceError(reasons.get(reply.status, f"GitHub answered {reply.status}"))
    try:
        files = await asyncio.to_thread(_unpack, reply.body, folder)
    except (tarfile.TarError, EOFError, zlib.error):
        raise ServiceError("GitHub sent a damaged archive") from None
    return Document(_lay_out(files), title=name, author=name.partition("/")[0])


def _unpack(archive: bytes, folder: str) -> dict[str, str]:
    """Every file's path, with its text unless it is binary, generated or past the limits."""
    files, room = {}, _DIGEST_BYTES
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r|gz") as tar:
        for member in tar:
            if member.offset_data + member.size > _UNPACKED_BYTES:
                raise UnreadableError("it is larger than 500 MB unpacked")
            path = member.name.partition("/")[2]
            if not member.isfile() or (folder and not path.startswith(f"{folder}/")):
                continue
            fits = member.size <= (_FILE_BYTES if _is_readme(path) else min(room, _FILE_BYTES))
            stream = tar.extractfile(member) if fits and not _GENERATED.search(path) else None
            data = stream.read() if stream else b""
            files[path] = "" if b"\0" in data else normalise(data.decode("utf-8-sig", "replace"))
            room -= len(files[path])
    if not files:
        raise UnreadableError("it holds no files")
    return files


def _is_readme(path: str) -> bool:
    return path.lower().startswith("readme")


def _lay_out(files: Mapping[str, str]) -> Snapshot:
    paths = sorted(files)
    layout = "\n".join(f"- {path}{'' if files[path] else ' (not read)'}" for path in paths)
    parts = [(path, files[path]) for path in paths if _is_readme(path)]
    parts.append(("Layout", layout))
    for path in paths:
        if files[path] and not _is_readme(path):
            prose = path.endswith((".md", ".rst", ".txt"))
            parts.append((path, files[path] if prose else f"```\n{files[path].rstrip()}\n```"))
    text, marks = "", []
    for label, body in parts:
        marks.append(Mark(len(text), label))
        text += f"# {label}\n\n{body.strip()}\n\n"
    return Snapshot(text.rstrip(), "github", tuple(marks))
