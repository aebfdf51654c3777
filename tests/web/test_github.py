import random

import pytest
from starlette.responses import JSONResponse, Response

from citewell.errors import ServiceError, UnreadableError
from citewell.web import client, github
from citewell.web.github import Repository, raw_address, repository
from tests.fakes.sites import article
from tests.fakes.sites_with_apis import TOKEN, add_repository

URL = "https://github.com/harbour/tides"
README = "Tides tells when the water is high."
FILES = {
    "README.md": b"Tides tells when the **water** is high.",
    "src/tides.py": b'HELP = """\n```\n"""\nPERIOD = 12.42',
    "logo.png": b"\x89PNG\0",
    "package-lock.json": b"{}",
}


@pytest.fixture
def read(make):
    async def read(env, url=URL, typed=True, **options):
        async with make(env, **options) as web:
            return await web.read(url, typed=typed)

    return read


async def test_a_named_repository_is_its_readme_layout_and_files(read, sites):
    env = add_repository(sites, "harbour/tides", FILES, private=True) | {"GITHUB_TOKEN": TOKEN}
    reading = await read(env)
    text = reading.snapshot.text
    assert reading.source.title == "harbour/tides"
    assert text.startswith(f"# README.md\n\n{README}\n\n# Layout")
    assert "- logo.png (not read)\n- package-lock.json (not read)\n- src/tides.py\n" in text
    assert reading.snapshot.locate(text.index("PERIOD")) == "src/tides.py"
    assert text.count("\n```") == 2
    folder = (await read(env, f"{URL}/tree/main/src")).snapshot.text
    assert "PERIOD" in folder and README not in folder


async def test_a_found_repository_is_only_its_readme(read, sites):
    reading = await read(add_repository(sites, "harbour/tides", FILES), typed=False)
    assert (reading.snapshot.text, len(sites.log)) == (README, 1)


async def test_a_found_repository_gets_no_token_and_is_then_a_page(read, sites, monkeypatch):
    env = add_repository(sites, "harbour/tides", FILES, private=True) | {"GITHUB_TOKEN": TOKEN}
    page = sites.add("/page", article("Tides", "The public page."))
    monkeypatch.setattr(client, "raw_address", lambda url: page)
    assert (await read(env, typed=False, allow_private=True)).snapshot.text == "The public page."


@pytest.mark.parametrize("packed", [True, False])
async def test_past_the_limits_only_the_readme_is_read(read, sites, events, monkeypatch, packed):
    monkeypatch.setattr(github, "_UNPACKED_BYTES", 100_000)
    data = random.Random(0).randbytes(20_000) if packed else bytes(200_000)
    env = add_repository(sites, "harbour/tides", FILES | {"data.bin": data})
    assert (await read(env, page_mb=0.01)).snapshot.text == README
    assert events.notices[0].startswith("Only the README of harbour/tides was read")


async def test_refusals_name_their_cause(read, sites):
    env = add_repository(sites, "harbour/tides", FILES, private=True)
    with pytest.raises(UnreadableError, match="private one needs GITHUB_TOKEN"):
        await read(env)
    with pytest.raises(UnreadableError, match="refused the token in GITHUB_TOKEN"):
        await read(env | {"GITHUB_TOKEN": "wrong"})
    for reply, cause in [
        (JSONResponse({}, 403, {"x-ratelimit-remaining": "0"}), "rate limit"),
        (JSONResponse({}, 429, {"x-ratelimit-remaining": "0"}), "rate limit"),
        (Response(b"no archive"), "damaged"),
    ]:
        sites.add("/repos/harbour/tides/tarball", reply)
        with pytest.raises(ServiceError, match=cause):
            await read(env)


def test_addresses():
    assert repository(f"{URL}.git") == Repository("harbour/tides", "", "")
    assert repository(f"{URL}/tree/v2/docs/api/") == Repository("harbour/tides", "v2", "docs/api")
    assert not any(map(repository, [f"{URL}/issues/3", "https://github.com/topics/tides"]))
    raw = "https://raw.githubusercontent.com/harbour/tides/main/a.py"
    assert raw_address(f"{URL}/blob/main/a.py") == raw
