import asyncio
import socket
from dataclasses import dataclass

import pytest
from starlette.responses import HTMLResponse, JSONResponse

from citewell.errors import InputError, ServiceError
from citewell.evidence.codec import from_json, to_json
from citewell.evidence.report import Usage
from citewell.inference.language import (
    Message,
    Prompt,
    PromptTooLongError,
    Tool,
    UnusableReplyError,
    client,
    open_model,
    room,
)
from tests.fakes.language_models import KEY, Answer, Refusal, in_turn, language_model
from tests.fakes.language_protocols import Chat
from tests.fakes.server import serve

HOSTED = ["anthropic", "chat", "responses"]
every_protocol = pytest.mark.parametrize("protocol", [*HOSTED, "ollama"])
hosted_protocols = pytest.mark.parametrize("protocol", HOSTED)


@dataclass(frozen=True)
class Plan:
    queries: tuple[str, ...]


PROMPT = Prompt("You plan research.", "Why is the sky blue?")
GOOD = '{"queries": ["sky"]}'
PLAN = Plan(("sky",))
SEARCH = Tool("search", "Finds.", {"type": "object", "properties": {"q": {"type": "string"}}})


@every_protocol
async def test_a_shape_is_asked_for_natively_and_priced(scripted, protocol):
    model, fake = scripted(protocol, in_turn(Answer(GOOD, thinking="Hmm.")))
    reply = await model.ask(PROMPT, Plan)
    [request] = fake.requests
    assert reply.value == PLAN
    assert "queries" in request.schema["properties"]
    assert request.system.startswith(PROMPT.system) and request.prompt == PROMPT.text
    assert request.max_tokens == model.reply_tokens
    assert "temperature" not in request.body
    assert (reply.usage.llm_calls, reply.usage.input_tokens) == (1, request.tokens)
    assert (reply.usage.cost_usd > 0) == (protocol != "ollama")
    assert reply.usage.cost_usd <= model.price(reply.usage.input_tokens, reply.usage.output_tokens)


@every_protocol
async def test_reasoning_is_left_out_of_text(scripted, protocol):
    model, _ = scripted(protocol, in_turn(Answer("<think>secret</think>Blue.", thinking="secret")))
    assert (await model.ask(PROMPT, str)).value == "Blue."


@pytest.mark.parametrize("answer", [f"<think>Let me see. {GOOD}", Answer(thinking=f"So: {GOOD}")])
async def test_an_answer_inside_unclosed_reasoning_is_found(scripted, answer):
    model, fake = scripted("chat", in_turn(answer))
    assert (await model.ask(PROMPT, Plan)).value == PLAN
    assert len(fake.requests) == 1


async def test_a_tag_that_is_the_subject_survives(scripted):
    model, _ = scripted("chat", in_turn({"queries": ["the <think> tag"]}))
    assert (await model.ask(PROMPT, Plan)).value == Plan(("the <think> tag",))


async def test_prose_gets_one_retry_that_says_why(scripted):
    model, fake = scripted("chat", in_turn("I would search the web.", GOOD))
    reply = await model.ask(PROMPT, Plan)
    assert (reply.value, reply.usage.llm_calls) == (PLAN, 2)
    assert "no complete JSON" in fake.requests[1].prompt


@hosted_protocols
@pytest.mark.parametrize(
    ("end", "fault", "calls"),
    [("length", "cut off", 2), ("endless", "cut off", 2), ("filtered", "withheld", 1)],
)
async def test_an_unfinished_reply_is_never_taken(scripted, protocol, end, fault, calls):
    model, fake = scripted(protocol, in_turn(Answer(GOOD, end=end)), reply_tokens=16)
    with pytest.raises(UnusableReplyError, match=fault) as caught:
        await model.ask(PROMPT, Plan)
    assert caught.value.usage.llm_calls == len(fake.requests) == calls
    assert caught.value.usage.cost_usd > 0


@hosted_protocols
async def test_a_stream_that_just_stops_is_asked_again(scripted, protocol):
    model, _ = scripted(protocol, in_turn(Answer("The sky is", end="dropped"), "It is blue."))
    reply = await model.ask(PROMPT, str)
    assert (reply.value, reply.usage.llm_calls) == ("It is blue.", 2)


@hosted_protocols
async def test_a_stream_that_never_ends_is_given_up(scripted, protocol, monkeypatch):
    monkeypatch.setattr(client, "CALL_SECONDS", 0.2)
    model, _ = scripted(protocol, in_turn(Answer(GOOD, end="stalled")))
    with pytest.raises(UnusableReplyError, match="did not end") as caught:
        await model.ask(PROMPT, Plan)
    assert caught.value.usage.llm_calls == 1


@hosted_protocols
async def test_a_refused_schema_moves_to_the_prompt_for_good(scripted, protocol):
    model, fake = scripted(protocol, lambda r: Refusal(400, "Bad request") if r.schema else GOOD)
    for _ in range(2):
        assert (await model.ask(PROMPT, Plan)).value == PLAN
    assert [bool(request.schema) for request in fake.requests] == [True, False, False]
    assert '"queries"' in fake.requests[-1].system


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("temperature", "Unsupported parameter: 'temperature'."),
        ("max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        ("stream_options", "Unknown field: stream_options"),
    ],
)
async def test_a_refused_setting_is_not_sent_again(scripted, field, message):
    def script(request):
        return Refusal(400, message) if field in request.body else GOOD

    model, fake = scripted("chat", script, spec="openai:own", temperature=0.3)
    for _ in range(2):
        assert (await model.ask(PROMPT, Plan)).value == PLAN
    assert [field in request.body for request in fake.requests] == [True, False, False]
    assert fake.requests[-1].schema and fake.requests[-1].max_tokens


@hosted_protocols
async def test_rate_limits_and_overload_are_waited_out(scripted, protocol):
    limit = Refusal(429, "Slow down.", "rate_limit_exceeded", retry_after=0.01)
    model, fake = scripted(protocol, in_turn(limit, Refusal(529), Refusal(503), GOOD))
    reply = await model.ask(PROMPT, Plan)
    assert (reply.value, reply.usage.llm_calls, len(fake.requests)) == (PLAN, 1, 4)


@pytest.mark.parametrize(
    ("refusal", "attempts"), [(Refusal(500), 5), (Refusal(429, retry_after=7200), 1)]
)
async def test_a_service_that_stays_down_is_given_up(scripted, refusal, attempts):
    model, fake = scripted("chat", in_turn(refusal))
    with pytest.raises(ServiceError, match=f"HTTP {refusal.status}"):
        await model.ask(PROMPT, Plan)
    assert len(fake.requests) == attempts


@pytest.mark.parametrize(
    ("protocol", "refusal", "named"),
    [
        ("anthropic", Refusal(401, f"bad key {KEY[:12]}"), "ANTHROPIC_API_KEY"),
        ("responses", Refusal(401, f"bad key {KEY}"), "OPENAI_API_KEY"),
        ("chat", Refusal(429, "Quota.", "insufficient_quota"), "no credit"),
        ("anthropic", Refusal(400, "Your credit balance is too low."), "no credit"),
        ("anthropic", Refusal(429, "Limit.", "enforced_spend_limit_reached"), "spending limit"),
        ("chat", Refusal(400, f"Odd header:\n{KEY}"), "Odd header"),
    ],
)
async def test_lasting_refusals_are_named_and_not_retried(scripted, protocol, refusal, named):
    model, fake = scripted(protocol, in_turn(refusal))
    with pytest.raises(InputError, match=named) as caught:
        await model.ask(PROMPT, str)
    assert len(fake.requests) == 1
    assert KEY[:12] not in str(caught.value) and "\n" not in str(caught.value)
    assert caught.value.__context__ is None


@hosted_protocols
async def test_an_overflow_teaches_the_window(scripted, protocol):
    model, fake = scripted(protocol, in_turn(GOOD))
    fake.window = 2000
    with pytest.raises(PromptTooLongError):
        await model.ask(Prompt("", "sky " * 3000), Plan)
    assert model.window == 2000
    fitted = Prompt("", "sky " * room(model, Prompt("", ""), Plan))
    assert (await model.ask(fitted, Plan)).value == PLAN


async def test_an_overflow_with_no_figure_still_shrinks_the_prompt(scripted):
    model, _ = scripted("chat", in_turn(Refusal(400, "Too long.", "context_length_exceeded")))
    prompt = Prompt("", "sky " * 9000)
    with pytest.raises(PromptTooLongError):
        await model.ask(prompt, Plan)
    assert -4500 < room(model, prompt, Plan) < 0


async def test_ollama_never_gets_a_prompt_that_it_would_cut(scripted):
    model, fake = scripted("ollama", in_turn(GOOD), window=32_000)
    with pytest.raises(PromptTooLongError):
        await model.ask(Prompt("", "sky " * 5000), Plan)
    assert (model.window, fake.requests) == (4096, [])


async def test_a_silent_cut_is_noticed_from_the_count(scripted):
    model, _ = scripted("ollama", in_turn(Answer(GOOD, input_tokens=2050)))
    prompt = Prompt("", "sky " * 2800)
    with pytest.raises(PromptTooLongError):
        await model.ask(prompt, Plan)
    assert room(model, prompt, Plan) < 0


async def test_only_the_shared_part_of_a_prompt_is_cached(scripted):
    model, fake = scripted("anthropic", in_turn(GOOD))
    await model.ask(PROMPT, Plan)
    body = fake.requests[0].body
    assert "cache_control" in body["system"][-1]
    assert "cache_control" not in str(body["messages"]) and "cache_control" not in body


@pytest.mark.parametrize(
    ("spec", "server", "window", "calls"),
    [
        ("anthropic:m", "hosted", 9000, 0),
        ("ollama:m", "ollama", 9000, 0),
        ("openai:m", "ollama", 9000, 0),
        ("openai:m", "llama.cpp", 9000, 1),
        ("openai:m", "bare", client.UNKNOWN_WINDOW, 1),
    ],
)
async def test_check_learns_the_window_cheaply(spec, server, window, calls):
    with language_model(in_turn("OK"), server=server, window=9000) as fake:
        model = open_model(spec, fake.environment(spec[:-2]))
        usage = await model.check()
        assert await model.check() == Usage()
    assert (model.window, usage.llm_calls, len(fake.requests)) == (window, calls, calls)


@every_protocol
async def test_check_finds_a_wrong_name(scripted, protocol):
    model, fake = scripted(protocol, in_turn("OK"))
    fake.models = ("another",)
    with pytest.raises(InputError, match="ollama pull" if protocol == "ollama" else "not found"):
        await model.check()


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
async def test_check_finds_a_wrong_key_path_or_port(servers, provider):
    environment, variable = servers["hosted"].environment(provider), f"{provider.upper()}_API_KEY"
    with pytest.raises(InputError, match=variable):
        await open_model(provider, {**environment, variable: "sk-wrong"}).check()
    with pytest.raises(InputError, match="address"):
        await open_model(provider, environment, base_url=f"{servers['hosted'].url}/no").check()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match="cannot be reached") as caught:
            await open_model(provider, environment, base_url=url).check()
    assert "hunter2" not in str(caught.value)


@every_protocol
async def test_a_chat_streams_calls_tools_and_goes_on(scripted, protocol):
    calls = [("search", {"q": "sky"}), ("search", {"q": "blue"})]
    first = Answer("Let me look that up.", "I should search.", calls)
    model, fake = scripted(protocol, in_turn(first, "It scatters."))
    messages = [Message("system", "Be brief."), Message("user", "Why?")]

    *deltas, reply = [item async for item in model.stream(messages, [SEARCH])]
    assert "".join(d.text for d in deltas if d.kind == "text") == reply.value.text == first.text
    assert "".join(d.text for d in deltas if d.kind == "thinking") == first.thinking
    assert [(call.name, call.arguments) for call in reply.value.calls] == calls

    messages.append(from_json(Message, to_json(reply.value)))
    messages += [Message("tool", "Found.", call_id=call.id) for call in reply.value.calls]
    *_, reply = [item async for item in model.stream(messages, [SEARCH])]
    request = fake.requests[1]
    assert reply.value == Message("assistant", "It scatters.")
    assert [m["role"] for m in request.messages] == ["user", "assistant", "tool", "tool"]
    assert (request.system, list(request.tools)) == ("Be brief.", ["search"])
    assert ("'signed'" in str(request.body)) == (protocol in ("anthropic", "responses"))


async def test_a_chat_marks_malformed_arguments_and_inline_reasoning(scripted):
    model, _ = scripted(
        "chat", in_turn(Answer("<think>secret</think>Hi", calls=[("search", "{q")]))
    )
    *deltas, reply = [item async for item in model.stream([Message("user", "Hi")], [SEARCH])]
    assert "".join(d.text for d in deltas if d.kind == "text") == "Hi"
    assert reply.value.calls[0].arguments is None


async def test_leaving_a_chat_stream_ends_its_call(scripted):
    model, _ = scripted("chat", in_turn(Answer("On and on", end="stalled")))
    before = asyncio.all_tasks()
    stream = model.stream([Message("user", "Hi")])
    await anext(stream)
    await stream.aclose()
    left = [task.get_coro() for task in asyncio.all_tasks() - before]
    assert not [call for call in left if "Client" in repr(call)]


def test_one_model_serves_many_event_loops(scripted):
    model, _ = scripted("anthropic", in_turn(GOOD))
    assert [asyncio.run(model.ask(PROMPT, Plan)).value for _ in range(2)] == [PLAN, PLAN]


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
async def test_check_finds_a_web_site_in_place_of_a_model(provider):
    with serve(HTMLResponse("<html>Welcome</html>")) as url:
        model = open_model(provider, {"ANTHROPIC_API_KEY": KEY}, base_url=url)
        with pytest.raises(ServiceError, match=f"gives no answer at {url}"):
            await model.check()


async def test_check_passes_a_server_that_is_only_busy(scripted):
    model, fake = scripted("chat", in_turn(Refusal(503)))
    assert await model.check() == Usage()
    assert len(fake.requests) == 1


async def test_a_server_that_cannot_stream_is_asked_plainly():
    with serve(JSONResponse(Chat.whole(Answer(GOOD, input_tokens=0), "own"))) as url:
        reply = await open_model("openai:own", {}, base_url=url).ask(PROMPT, Plan)
    assert reply.value == PLAN
    assert reply.usage.input_tokens > 0 and reply.usage.cost_usd is None
