"""What a request cannot do. All that is aimed at is a file or a fake that the test has set up."""

import json

import httpx2
import pytest

from citewell.cli.serve import serve
from citewell.errors import InputError
from citewell.evidence.report import Report
from citewell.evidence.sources import Source
from citewell.server.uploads import safe_name
from citewell.store import open_store
from tests.fakes.sites import Sites
from tests.server.serving import Server
from tests.server.world import BILLING, refusal

TOKEN = "a-long-token-for-tests"
SECRET = "The vault code of the Zephyr office is 7341."
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def strict(world, tmp_path_factory):
    """It has a token and small limits, reaches no private address, and has no --in."""
    env = world.environment | {
        "CITEWELL_ALLOW_PRIVATE": "0",
        "CITEWELL_SERVE_TOKEN": TOKEN,
        "CITEWELL_MAX_UPLOAD_MB": "0.01",
        "CITEWELL_MAX_TOTAL_UPLOAD_MB": "0.02",
        "CITEWELL_MAX_REPORT_MB": "0.001",
        "CITEWELL_MAX_QUEUED_RUNS": "2",
    }
    with Server(tmp_path_factory.mktemp("strict"), "--allow-host", "Wiki.test", env=env) as server:
        yield server


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "vault.md").write_text(SECRET)
    return tmp_path / "vault.md"


def ask(server, **fields):
    return server.http.post("/api/runs", json={"question": BILLING, **fields})


@pytest.mark.parametrize("path", ["/", "/runs/abc", "/assets/main.js", "/assets/view/view.css"])
def test_the_page_needs_no_token_and_has_a_strict_policy(strict, path):
    response = httpx2.get(strict.url + path, trust_env=False)
    policy = response.headers["content-security-policy"]
    assert response.status_code == 200 and response.headers["x-content-type-options"] == "nosniff"
    assert policy.startswith("default-src 'self';") and "unsafe" not in policy


@pytest.mark.parametrize("path", ["/docs", "/redoc", "/assets/%2e%2e/app.py", "/assets/%00"])
def test_nothing_else_is_served(server, path):
    assert refusal(server.http.get(path)) == (404, None)


@pytest.mark.parametrize("host", ["evil.test", "localhost.evil.test:80", "127.0.0.1@evil.test", ""])
def test_a_foreign_host_is_refused(server, strict, host):
    for one in (server, strict):
        assert refusal(one.http.get("/api/options", headers={"Host": host})) == (400, "Host")


def test_loopback_and_allowed_names_are_accepted(server, strict):
    for one, host in ((server, "localhost:9"), (server, "[::1]:9"), (strict, "wiki.test")):
        headers = {"Host": host, "Origin": f"https://{host}"}
        assert one.http.get("/api/options", headers=headers).status_code == 200


@pytest.mark.parametrize("origin", ["http://evil.test", "null", "http://127.0.0.1:1"])
def test_a_foreign_origin_is_refused(server, origin):
    response = server.http.post("/api/runs", json={"question": "x"}, headers={"Origin": origin})
    assert refusal(response) == (403, "Origin")
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("token", ["", "short"])
@pytest.mark.parametrize("option", [{"host": "0.0.0.0"}, {"allow_host": ["wiki.test"]}])
def test_beyond_loopback_it_does_not_start_without_a_long_token(monkeypatch, option, token):
    monkeypatch.setenv("CITEWELL_SERVE_TOKEN", token)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("It listened."))
    with pytest.raises(InputError, match="CITEWELL_SERVE_TOKEN"):
        serve(**option)


def test_every_route_needs_the_token(strict):
    for path, methods in strict.http.get("/openapi.json").json()["paths"].items():
        for method in methods if path != "/api/session" else ():
            wrong = {"Authorization": f"Bearer {TOKEN[:-1]}"}
            assert refusal(strict.http.request(method, path, headers=wrong)) == (401, None)


def test_signing_in_gives_a_cookie_that_scripts_and_other_sites_cannot_use(strict):
    with httpx2.Client(base_url=strict.url, trust_env=False) as browser:
        assert refusal(browser.post("/api/session", json={"token": "é"})) == (401, "token")
        assert browser.get("/api/runs").status_code == 401
        cookie = browser.post("/api/session", json={"token": TOKEN}).headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite=strict" in cookie and TOKEN not in cookie
        assert browser.get("/api/runs").status_code == 200
        browser.delete("/api/session")
        assert browser.get("/api/runs").status_code == 401
    assert TOKEN not in strict.log


def test_no_path_outside_the_folders_can_be_named(server, secret):
    folder = server.folder / ".private"
    folder.mkdir()
    (folder / "link.md").symlink_to(secret)
    (folder / "keys.md").write_text(SECRET)
    upload = server.upload("a.md", b"text")["id"].removeprefix("upload:")
    names = [secret, secret.with_name("missing.md"), "..", "../home/citewell.db"]
    names += [".private/keys.md", ".private/link.md", server.home / "uploads" / upload]
    bodies = {"runs": {"question": "x"}, "briefs": {"topic": "x"}, "audits": {"text": SECRET}}
    for name in names:
        for route, body in bodies.items():
            response = server.http.post(f"/api/{route}", json=body | {"sources": [str(name)]})
            assert refusal(response) == (403, "sources"), name
    for name in ("upload:../citewell.db", "upload:*", f"file://{secret}"):
        assert refusal(ask(server, sources=[name])) == (422, "sources")
    assert refusal(server.http.post("/api/audits", json={"upload": str(secret)})) == (422, "upload")


def test_a_link_that_leads_out_stops_new_and_old_runs(server, report, secret):
    link = server.folder / "link.md"
    link.symlink_to(secret)
    try:
        assert refusal(ask(server)) == refusal(ask(server, sources=["link.md"])) == (403, "sources")
        deepen = server.http.post(f"/api/runs/{report['id']}/feedback", json={"text": "add vault"})
        assert refusal(deepen) == (403, None)
    finally:
        link.unlink()


def test_an_audit_reads_no_file_that_its_report_cites(server, secret):
    claim = "The vault code of the Zephyr office is 1111"
    text = f"{claim} ([a]({secret})).\n\n{claim} ([b]({secret.as_uri()}))."
    audit = server.finish(server.start_run("audits", text=text))
    assert audit["sections"] and "7341" not in json.dumps(audit["sections"])
    assert not any(s["sha256"] for s in audit["sources"] if "vault" in s["uri"])


def test_runs_that_read_other_files_are_out_of_reach(server, secret):
    runs = open_store(server.home).runs
    asked = runs.create("research", "Sirocco", json.dumps({"sources": [str(secret)]}))
    retold = runs.create("podcast", "Sirocco", "{}", asked.id)
    read = runs.create("folder", "Sirocco", "{}")
    source = Source(id="S1", uri=str(secret), title="Vault", kind="file", sha256="0" * 64)
    written = Report(id=read.id, question="Sirocco", status="complete", sources=(source,))
    runs.finish(runs.acquire(read.id), written)
    assert server.http.get("/api/runs", params={"q": "Sirocco"}).json()["total"] == 0
    bodies = {"feedback": {"text": "accept"}, "chat": {"message": "Code?"}}
    for run in (asked, retold, read):
        for path, methods in server.http.get("/openapi.json").json()["paths"].items():
            for method in methods if "{id}" in path else ():
                url = path.format(id=run.id, source="S1", format="md")
                body = bodies.get(path.rpartition("/")[2]) if method == "post" else None
                assert server.http.request(method, url, json=body).status_code == 403, url
        assert server.http.post("/api/posts", json={"run": run.id}).status_code == 403


def test_no_private_address_is_reached(strict):
    with Sites() as sites:
        page = sites.add("/vault", SECRET)
        for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"):
            named = page.replace("127.0.0.1", host)
            assert refusal(ask(strict, sources=[named])) == (403, "sources")
        audit = strict.finish(strict.start_run("audits", text=f"The code is 7341 ([a]({page}))."))
        assert "private address" in json.dumps(audit) and not sites.log


def test_with_no_folders_runs_search_the_web_and_read_no_file(strict, secret):
    assert refusal(ask(strict, sources=[str(secret)])) == (403, "sources")
    report = strict.finish(strict.start_run(question="Explain tidal power", rounds=1))
    assert {search["provider"] for search in report["searches"]} == {"brave"}


def test_no_model_or_endpoint_but_those_on_offer_can_be_named(server, world, report):
    url = world.sites.hosts[0]
    for model in (f"openai:fake@{url}", f"ollama:{url}/m", url, "gateway/openai:x", "openai:big"):
        assert refusal(ask(server, model=model)) == (422, "model")
        for route, body in {
            "audits": {"text": "x"},
            "podcasts": {"run": report["id"]},
            f"runs/{report['id']}/chat": {"message": "x"},
        }.items():
            response = server.http.post(f"/api/{route}", json=body | {"model": model})
            assert refusal(response) == (422, "model")
    for field in ("base_url", "fast_model", "fast_model_url"):
        assert refusal(ask(server, **{field: url})) == (422, field)


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../citewell.toml", "citewell.toml"),
        ("C:\\Users\\a\\plan: v2?.docx", "plan v2 .docx"),
        (".env", "env"),
        ("..", "upload"),
        ("a\x00b\n\ud800\u202e.pdf", "ab .pdf"),
        ("nul.txt", "_nul.txt"),
        ("报告 2025.pdf", "报告 2025.pdf"),
        ("潮" * 200 + ".pdf", "潮" * 50 + ".pdf"),
    ],
)
def test_upload_names_become_plain(sent, kept):
    assert safe_name(sent) == kept


def test_an_upload_stays_in_its_own_folder(server):
    upload = server.upload("../../escape.md", b"text")
    folder = server.home / "uploads" / upload["id"].removeprefix("upload:")
    assert list(server.home.parent.rglob("escape.md")) == [folder / "escape.md"]


def test_what_is_too_large_gets_413(strict):
    post = strict.http.post
    fits = strict.upload("fits.md", b"x" * 10_000)
    assert fits["bytes"] == 10_000
    for size in (10_001, 600_000):
        assert refusal(post("/api/uploads", files={"file": b"x" * size})) == (413, "file")
    assert refusal(post("/api/audits", json={"text": "潮" * 334})) == (413, "text")
    upload = strict.upload("long.md", b"x" * 1001)["id"]
    assert refusal(post("/api/audits", json={"upload": upload})) == (413, "upload")
    assert len(list(strict.home.glob("uploads/*"))) == 2

    full = post("/api/uploads", files={"file": b"x" * 9000})
    assert refusal(full) == (413, "file") and "CITEWELL_MAX_TOTAL_UPLOAD_MB" in full.text
    strict.upload("last.md", b"x" * 8999)
    run = strict.start_run(question="What is x?", sources=[fits["id"]])
    strict.finish(run)
    strict.http.delete(f"/api/runs/{run}")
    strict.upload("again.md", b"x" * 10_000)


def test_a_chunked_body_is_counted(strict):
    head = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    form = {"Content-Type": "multipart/form-data; boundary=b"}
    for route, headers in (("runs", JSON), ("uploads", form)):
        chunks = iter([head, *[b" " * 70_000] * 10])
        assert strict.http.post(f"/api/{route}", content=chunks, headers=headers).status_code == 413


def test_a_full_queue_gets_429_and_stores_nothing(strict, world):
    with world.holding():
        runs = [strict.start_run(question=f"Explain waves {n}") for n in range(2)]
        refused = strict.http.post("/api/runs", json={"question": "Explain waves 3"})
        assert refusal(refused) == (429, None) and int(refused.headers["retry-after"]) > 0
        assert strict.http.get("/api/runs", params={"q": "waves"}).json()["total"] == 2
        strict.http.delete(f"/api/runs/{runs.pop()}")
        runs.append(strict.start_run(question="Explain waves 3"))
    for run in runs:
        strict.finish(run)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("question", '""'),
        ("question", '"\\ud800\\u0000"'),
        ("question", "null"),
        pytest.param("question", json.dumps("x" * 10_001), id="long"),
        ("sources", '"docs"'),
        ("sources", '["\\u0000"]'),
        ("sources", '["\\ud800"]'),
        ("sources", '["missing.md"]'),
        ("sources", '["http://"]'),
        pytest.param("sources", json.dumps(["x" * 4000]), id="long-path"),
        ("providers", '["tavily"]'),
        ("providers", '["brave"]'),
        ("depth", '"endless"'),
        ("web", '"yes"'),
        ("rounds", "0"),
        ("rounds", "9" * 30),
        ("budget", "NaN"),
        ("budget", "-1"),
        pytest.param("budget", "9" * 400, id="huge"),
        ("timeout", "1e999"),
        ("qestion", '"x"'),
    ],
)
def test_a_bad_field_is_named(server, field, value):
    body = f'{{"question": "x", "{field}": {value}}}'
    assert refusal(server.http.post("/api/runs", content=body, headers=JSON)) == (422, field)


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b'{"\\ud800": 1}', "deep", "digits"])
def test_a_bad_body_is_refused(server, body):
    body = {"deep": b"[" * 100_000, "digits": b"9" * 10_000}.get(body, body)
    assert refusal(server.http.post("/api/runs", content=body, headers=JSON))[0] in (400, 422)


def test_a_bad_parameter_is_named(server, report):
    assert refusal(server.http.get("/api/runs?limit=0")) == (422, "limit")
    events = f"/api/runs/{report['id']}/events"
    assert refusal(server.http.get(events, params={"after": 10**30})) == (422, "after")
    bad_id = server.http.get(events, headers={"Last-Event-ID": "x"})
    assert refusal(bad_id) == (422, "last-event-id")
    assert refusal(server.http.post("/api/uploads", data={"file": "x"})) == (422, "file")
    assert refusal(server.http.post("/api/uploads", files=[("file", b"x")] * 2)) == (422, "file")
    assert refusal(server.http.get("/api/runs/%00%ff")) == (404, None)
