"""Voices from a server that speaks OpenAI's `/v1/audio/speech`."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

import httpx2

from citewell.errors import CitewellError, InputError, ServiceError
from citewell.evidence.text import normalise, shorten
from citewell.inference.language.endpoints import find_endpoint
from citewell.inference.speech_sound import Sound, from_wav

BACKOFF_SECONDS = (1.0, 4.0)
_LONGEST_WAIT = 30
# A server on a laptop may speak no faster than a person.
_DEADLINE_SECONDS = 180
_PASSING = (408, 409, 425, 429)


class EndpointVoices:
    def __init__(self, model: str, names: Sequence[str], environment: Mapping[str, str]) -> None:
        url = environment.get("CITEWELL_SPEECH_URL")
        self._endpoint = find_endpoint(f"openai:{model}", environment, url)
        self._names = names

    async def say(self, text: str, voice: int) -> Sound:
        for wait in BACKOFF_SECONDS:
            with suppress(httpx2.RequestError):
                response = await self._post(text, voice)
                if not _may_pass(response):
                    return self._sound(response)
                asked = response.headers.get("retry-after", "")
                wait = min(float(asked), _LONGEST_WAIT) if asked.isdecimal() else wait
            await asyncio.sleep(wait)
        try:
            return self._sound(await self._post(text, voice))
        except httpx2.RequestError as error:
            raise self._no_answer(type(error).__name__) from error

    async def _post(self, text: str, voice: int) -> httpx2.Response:
        endpoint = self._endpoint
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        body = {
            "model": endpoint.model,
            "input": text,
            "voice": self._names[voice],
            "response_format": "wav",
        }
        try:
            async with (
                asyncio.timeout(_DEADLINE_SECONDS),
                httpx2.AsyncClient(timeout=None) as client,
            ):
                return await client.post(f"{endpoint.url}/audio/speech", json=body, headers=headers)
        except TimeoutError as error:
            raise self._no_answer(f"nothing in {_DEADLINE_SECONDS} s") from error

    def _sound(self, response: httpx2.Response) -> Sound:
        if not response.is_success:
            raise self._refusal(response)
        try:
            return from_wav(response.content)
        except ValueError as error:
            raise ServiceError(f"{self._endpoint.name} sent unusable audio: {error}.") from error

    def _refusal(self, response: httpx2.Response) -> CitewellError:
        name, variable = self._endpoint.name, self._endpoint.key_variable
        # A server's own words about a key often quote a part of it.
        if response.status_code in (401, 403):
            return InputError(f"{name} refused the key or denied it access: check {variable}.")
        if _has_no_credit(response):
            return InputError(f"{name}: the account behind {variable} has no credit left.")
        said = shorten(normalise(self._endpoint.without_secrets(_message(response))), 200)
        summary = f"HTTP {response.status_code}: {said}".rstrip(".: ")
        if _may_pass(response):
            return self._no_answer(summary)
        return InputError(
            f"{name} refused to speak at {self._endpoint.address} ({summary}). Check the address, "
            "CITEWELL_SPEECH_MODEL and CITEWELL_SPEECH_VOICES."
        )

    def _no_answer(self, cause: str) -> ServiceError:
        endpoint = self._endpoint
        return ServiceError(f"{endpoint.name} gives no speech at {endpoint.address} ({cause}).")


def _has_no_credit(response: httpx2.Response) -> bool:
    return response.status_code == 402 or "insufficient_quota" in response.text


def _may_pass(response: httpx2.Response) -> bool:
    is_busy = response.status_code in _PASSING or response.is_server_error
    return is_busy and not _has_no_credit(response)


def _message(response: httpx2.Response) -> str:
    try:
        body = response.json()
    except ValueError:
        return response.reason_phrase
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail")
    return str(body or "")
