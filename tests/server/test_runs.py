"""The API as its clients use it, on a real server."""

import io
import zipfile

import pytest

from citewell.store import open_store
from tests.jobs.kills import MODEL
from tests.server.world import BILLING, refusal, until

MEMO = "🌊 潮汐 <b>Note</b>. The Skerry barrage has sixteen turbines, and it opened in 2019."


def text_of(report):
    return " ".join(claim["text"] for part in report["sections"] for claim in part["claims"])


def test_a_question_alone_is_researched_in_the_allowed_folders(server, report):
    assert report["status"] == "complete" and "Ingrid Vasko" in text_of(report)
    quote = report["sections"][0]["claims"][0]["quotes"][0]
    stored = server.http.get(f"/api/runs/{report['id']}/sources/{quote['source']}")
    assert stored.headers["content-type"] == "text/plain; charset=utf-8"
    assert stored.text[quote["start"] : quote["end"]] == quote["text"]
    assert refusal(server.http.get(f"/api/runs/{report['id']}/sources/S99")) == (404, "source")


def test_openapi_describes_every_field_of_a_report(server, report):
    shapes = server.http.get("/openapi.json").json()["components"]["schemas"]
    claim = report["sections"][0]["claims"][0]
    for name, found in {"Report": report, "Claim": claim, "Quote": claim["quotes"][0]}.items():
        assert set(shapes[name]["properties"]) == set(found)


def test_options_offer_what_is_set_up(server):
    options = server.http.get("/api/options").json()
    assert options["folders"] == [str(server.folder)]
    assert (options["models"], options["default_model"]) == (["none", MODEL], "none")
    assert options["default_providers"] == ["brave"] and "tavily" not in options["providers"]


def test_events_resume_after_any_one_of_them(server, report):
    *events, end = server.events(report["id"])
    assert [event["id"] for event in events] == [str(n + 1) for n in range(len(events))]
    assert {"round", "query", "source"} <= {event["data"]["kind"] for event in events}
    assert (end["event"], end["data"]["status"]) == ("end", "complete")
    by_header = server.events(report["id"], headers={"Last-Event-ID": "3"}, params={"after": 1})
    assert list(by_header) == [*events[3:], end]
    assert list(server.events(report["id"], params={"after": len(events)})) == [end]


def test_a_run_is_watched_left_cancelled_and_resumed(server, world):
    with world.holding():
        run = server.start_run(question="Explain tidal power today", sources=[], model=MODEL)
        world.reached.wait()
        assert next(server.events(run))["data"]["message"] == "Searching the web with brave"
        assert server.http.get(f"/api/runs/{run}").json()["status"] == "running"
        assert refusal(server.http.get(f"/api/runs/{run}/download/md")) == (409, None)
        early = server.http.post(f"/api/runs/{run}/feedback", json={"text": "accept"})
        assert refusal(early) == (409, None)
        assert server.http.post(f"/api/runs/{run}/cancel").json()["error"] == "Cancelled."
    stopped = server.finish(run)
    assert (stopped["status"], stopped["notices"]) == ("interrupted", ["Cancelled."])
    assert server.http.post(f"/api/runs/{run}/resume").json()["status"] == "queued"
    finished = server.finish(run)
    assert finished["model"] == MODEL and "tidal" in text_of(finished).lower()
    assert "cost" in {event["data"]["kind"] for event in server.events(run)}
    assert refusal(server.http.post(f"/api/runs/{run}/resume")) == (409, None)
    assert server.http.post(f"/api/runs/{run}/cancel").json()["status"] == finished["status"]


def test_a_run_can_be_cancelled_or_deleted_the_moment_that_it_starts(server, world):
    with world.holding():
        for number in range(5):
            run = server.start_run(question=f"Explain tides {number}", sources=[])
            assert server.http.post(f"/api/runs/{run}/cancel").json()["error"] == "Cancelled."
            server.http.post(f"/api/runs/{run}/resume")
            assert server.http.delete(f"/api/runs/{run}").status_code == 204
            assert refusal(server.http.get(f"/api/runs/{run}")) == (404, None)


def test_a_review_is_answered_and_the_report_then_deepened(server):
    run = server.start_run(question=BILLING, review=True, rounds=1)
    answer = f"/api/runs/{run}/feedback"
    assert server.finish(run)["review"]["queries"][0]["text"] == BILLING
    assert refusal(server.http.post(answer, json={"text": "drop 9"})) == (422, "text")
    assert refusal(server.http.post(answer, json={"text": "accept", "model": MODEL}))[1] == "model"
    while server.finish(run)["status"] == "awaiting_feedback":
        assert server.http.post(answer, json={"text": "accept"}).json()["id"] == run
    deeper = server.http.post(answer, json={"text": "add tracking service; write"}).json()
    assert deeper["parent"] == run
    assert "tracking service" in [s["query"] for s in server.finish(deeper["id"])["searches"]]
    children = server.http.get("/api/runs", params={"parent": run}).json()["runs"]
    assert [child["id"] for child in children] == [deeper["id"]]


def test_a_deeper_run_uses_the_model_that_is_asked_for(server):
    run = server.finish(server.start_run(question=BILLING, model=MODEL, rounds=1))["id"]

    def deepen(**more):
        body = {"text": "add tracking service", **more}
        return server.http.post(f"/api/runs/{run}/feedback", json=body)

    assert refusal(deepen(model="openai:other")) == (422, "model")
    local = server.finish(deepen(model="none").json()["id"])
    assert (local["model"], local["metrics"]["llm_calls"]) == (None, 0)
    assert local["sections"]
    assert server.finish(deepen().json()["id"])["model"] == MODEL


def test_history_is_searched_and_paged_and_has_runs_of_the_command_line(server):
    runs = open_store(server.home).runs
    made = [runs.create("research", f"ÉTÉ 100% number {n}", '{"sources": []}').id for n in range(3)]
    runs.set_idle_status(made[0], "failed", "No luck.")

    def listed(**params):
        page = server.http.get("/api/runs", params=params).json()
        return [entry["id"] for entry in page["runs"]], page["total"]

    assert listed(q="100% été") == (made[::-1], 3)
    assert listed(q="été", offset=1, limit=1) == ([made[1]], 3)
    assert listed(q="été", kind="audit") == listed(q="1_0") == ([], 0)
    [end] = server.events(made[0])
    assert end["data"]["error"] == "No luck."
    assert refusal(server.http.delete(f"/api/runs/{made[0][:8]}")) == (404, None)


def test_an_upload_is_read_shown_as_text_and_deleted_with_its_last_run(server):
    upload = server.upload("memo.txt", MEMO.encode())
    question = "How many turbines has the Skerry barrage?"
    first, second = (server.start_run(question=question, sources=[upload["id"]]) for _ in "12")
    assert "sixteen" in text_of(server.finish(first))
    [source] = server.finish(second)["sources"]
    view = server.http.get(f"/api/runs/{first}/view").text
    assert "&lt;b&gt;Note" in view and "<b>Note" not in view
    indexes = len(list(server.home.glob("indexes/*")))
    server.http.delete(f"/api/runs/{first}")
    assert list(server.home.glob("uploads/*/memo.txt"))
    server.http.delete(f"/api/runs/{second}")
    assert not list(server.home.glob("uploads/*/memo.txt"))
    assert len(list(server.home.glob("indexes/*"))) == indexes - 1
    assert open_store(server.home).snapshots.get(source["snapshot_id"]) is None


def test_a_report_is_audited_from_text_or_an_upload(server):
    text = "The Tollgate team is led by Ingrid Vasko.\n\nThe Tollgate team has 4,000 engineers."
    for given in ({"text": text}, {"upload": server.upload("draft.md", text.encode())["id"]}):
        audit = server.finish(server.start_run("audits", **given))
        assert audit["question"] in ("“The Tollgate team is led by Ingrid Vasko.”", "draft.md")
        right, wrong = (claim for part in audit["sections"] for claim in part["claims"])
        assert "Ingrid Vasko" in right["quotes"][0]["text"] and wrong["verdict"] != "supported"


def test_a_downloaded_bundle_can_be_uploaded_and_audited(server, report):
    bundle = server.http.get(f"/api/runs/{report['id']}/download/zip").content
    assert zipfile.is_zipfile(io.BytesIO(bundle))
    audit = server.finish(server.start_run("audits", upload=server.upload("b.zip", bundle)["id"]))
    assert "Ingrid Vasko" in text_of(audit)


@pytest.mark.parametrize(
    ("name", "start"), [("md", b"# Who"), ("json", b"{"), ("html", b"<!doctype"), ("docx", b"PK")]
)
def test_downloads_are_attachments(server, report, name, start):
    response = server.http.get(f"/api/runs/{report['id']}/download/{name}")
    assert response.content.lower().startswith(start.lower())
    file_name = f"who-leads-the-team-that-runs-the-billing-{report['id'][:6]}.{name}"
    assert response.headers["content-disposition"] == f'attachment; filename="{file_name}"'


@pytest.mark.parametrize("name", ["exe", "csv", "mp3"])
def test_a_format_that_the_run_lacks_is_not_found(server, report, name):
    assert refusal(server.http.get(f"/api/runs/{report['id']}/download/{name}")) == (404, "format")


def test_a_brief_has_a_table(server):
    unnamed = server.http.post("/api/briefs", json={"topic": "teams"})
    assert refusal(unnamed) == (422, "competitors") and "--" not in unnamed.text
    assert unnamed.json()["detail"].endswith("Name them with `competitors`, or add `model`.")
    for field, value in {"audience": "cats", "max_competitors": 51}.items():
        body = {"topic": "teams", "competitors": ["Tollgate"], field: value}
        assert refusal(server.http.post("/api/briefs", json=body)) == (422, field)
    run = server.start_run("briefs", topic="teams", competitors=["Tollgate"], compare=["Leader"])
    assert server.finish(run)["kind"] == "brief"
    assert "Tollgate" in server.http.get(f"/api/runs/{run}/download/csv").text


def test_chat_is_kept_with_its_views_and_goes_with_the_run(server):
    run = server.finish(server.start_run(question=BILLING))["id"]
    chat = f"/api/runs/{run}/chat"
    assert refusal(server.http.post(chat, json={"message": " "})) == (422, "message")
    turn = server.http.post(chat, json={"message": "Who leads the Tollgate team?"}).json()
    assert "Ingrid Vasko" in turn["text"] and "Ingrid Vasko" in turn["view"]
    assert server.http.get(chat).json() == {"turns": [turn]}
    server.http.delete(f"/api/runs/{run}")
    assert not open_store(server.home).database.execute("SELECT 1 FROM thread_turns")


def test_a_post_is_written_from_a_run(server, report):
    post = server.finish(server.start_run("posts", run=report["id"], platform="x"))
    assert (post["parent"], post["post"]["platform"]) == (report["id"], "x")
    assert refusal(server.http.post("/api/posts", json={"run": "0" * 12})) == (404, "run")


def test_a_podcast_is_recorded_served_in_ranges_and_deleted(server, report):
    assert refusal(server.http.post(f"/api/runs/{report['id']}/audio")) == (409, None)
    path = f"/api/runs/{server.finish(server.start_run('podcasts', run=report['id']))['id']}"

    def status():
        return server.http.get(f"{path}/audio").json()["status"]

    assert status() == "none"
    assert server.http.post(f"{path}/audio").json()["status"] == "recording"
    until(lambda: status() != "recording")
    whole = server.http.get(f"{path}/download/mp3")
    part = server.http.get(f"{path}/download/mp3", headers={"Range": "bytes=100-199"})
    assert (status(), whole.headers["content-type"]) == ("ready", "audio/mpeg")
    assert (part.status_code, part.content) == (206, whole.content[100:200])
    server.http.delete(path)
    assert not list(server.home.glob("audio/*"))
