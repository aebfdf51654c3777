"""A YouTube video's captions, with timestamps as locators."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from citewell.errors import ServiceError, UnreadableError
from citewell.evidence.sources import Document, Mark, Snapshot
from citewell.evidence.text import normalise
from citewell.web.deadline import Deadline, in_own_thread

_YOUTUBE = "https://www.youtube.com"
_VIDEO = re.compile(
    r"https?://(?:youtu\.be/|(?:\w+\.)?youtube\.com/(?:watch\?(?:.*&)?v=|shorts/|embed/|live/))"
    r"([\w-]{11})(?![\w-])"
)
_PARAGRAPH_SECONDS = 30


def video_id(url: str) -> str | None:
    match = _VIDEO.match(url)
    return match[1] if match else None


async def transcript(
    video: str, environment: Mapping[str, str], proxy: str | None, seconds: float
) -> Document:
    base = (environment.get("CITEWELL_YOUTUBE_URL") or _YOUTUBE).rstrip("/")
    async with Deadline(seconds).running("YouTube"):
        return await in_own_thread(lambda: _download(video, base, proxy, seconds))


def _download(video: str, base: str, proxy: str | None, seconds: float) -> Document:
    import requests

    details: dict[str, Any] = {}

    class Session(requests.Session):
        """The library sets no timeout, has no setting for its address, and drops the title."""

        def request(self, method: Any, url: Any, *args: Any, **options: Any) -> Any:
            options.update(timeout=seconds, proxies={"all": proxy} if proxy else {})
            response = super().request(method, url.replace(_YOUTUBE, base, 1), *args, **options)
            if response.ok and "/youtubei/v1/player" in url:
                details.update(response.json().get("videoDetails") or {})
            return response

    with Session() as session:
        session.trust_env = False
        snapshot = lay_out(_captions(video, session))
    title, author = (normalise(str(details.get(name) or "")) for name in ("title", "author"))
    return Document(snapshot, title or f"YouTube video {video}", author or None)


def _captions(video: str, session: Any) -> list[tuple[float, str]]:
    import youtube_transcript_api as api

    try:
        tracks = list(api.YouTubeTranscriptApi(http_client=session).list(video))
        # Captions that YouTube generated tell the spoken language; written ones come first.
        spoken = next((track.language_code for track in tracks if track.is_generated), "en")
        tracks.sort(key=lambda track: not track.language_code.startswith(spoken))
        return [(caption.start, caption.text) for track in tracks[:1] for caption in track.fetch()]
    except (api.TranscriptsDisabled, api.NoTranscriptFound):
        raise UnreadableError("the video has no captions") from None
    except (api.VideoUnavailable, api.VideoUnplayable, api.AgeRestricted):
        raise UnreadableError("the video is unavailable or restricted") from None
    except (api.CouldNotRetrieveTranscript, SyntaxError, ValueError, LookupError):
        raise ServiceError("YouTube blocked or failed the request for captions") from None
    except OSError:
        raise ServiceError("could not connect to YouTube") from None


def lay_out(captions: Iterable[tuple[float, str]]) -> Snapshot:
    text, marks, paragraph_start = "", [], 0.0
    for start, caption in captions:
        if not (line := normalise(" ".join(caption.split()))):
            continue
        # Generated captions have no full stops, so time alone may have to end a paragraph.
        if start - paragraph_start >= _PARAGRAPH_SECONDS * (1 if text.endswith(".") else 2):
            text, paragraph_start = text and f"{text}\n\n", start
        elif text:
            text += " "
        minutes, seconds = divmod(int(start), 60)
        clock = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
        marks.append(Mark(len(text), f"{clock}:{seconds:02}"))
        text += line
    if not text:
        raise UnreadableError("the video has no captions")
    return Snapshot(text, "youtube", tuple(marks))
