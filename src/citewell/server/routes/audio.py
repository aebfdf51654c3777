"""Records a podcast's script."""

import asyncio

from fastapi import APIRouter

from citewell.errors import missing_extra
from citewell.server.refusals import Refusal
from citewell.server.replies import Recording
from citewell.server.service import Served

router = APIRouter()


@router.post("/runs/{id}/audio", status_code=202)
async def record_audio(id: str, service: Served) -> Recording:
    """Start the recording, unless it is under way or ready."""
    async with service.dispatcher.lock(id):
        if "podcast" not in (await asyncio.to_thread(service.library.written, id)).extras:
            raise Refusal(409, f"Run {id} has no script. POST /api/podcasts writes one.")
        if not service.options.audio:
            raise Refusal(409, str(missing_extra("audio", "Recording")))
        service.recordings.start(id)
    return service.recordings.state(id)


@router.get("/runs/{id}/audio")
def get_audio(id: str, service: Served) -> Recording:
    """How far the recording is. Once it is ready, it is the download `mp3`."""
    return service.recordings.state(service.library.run(id).id)
