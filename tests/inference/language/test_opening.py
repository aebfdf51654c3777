import subprocess
import sys

import pytest

from citewell.errors import InputError
from citewell.inference.language import Prompt, open_model, suggest_model_flag
from citewell.inference.language.endpoints import DEFAULT_MODELS, find_endpoint
from tests.fakes.language_models import KEY, in_turn

KEYS = {"ANTHROPIC_API_KEY": KEY, "OPENAI_API_KEY": KEY}


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_provider_alone_picks_a_model_with_a_known_price_and_window(provider):
    model = open_model(provider, KEYS)
    assert model.name == f"{provider}:{DEFAULT_MODELS[provider]}"
    assert model.price(1000, 1000) > 0 and model.window > 100_000


def test_openai_speaks_chat_completions_at_another_address():
    url = "http://127.0.0.1:9/v1"
    assert find_endpoint("openai", KEYS, None).dialect == "responses"
    assert find_endpoint("openai:m", {}, url).dialect == "compatible"
    assert find_endpoint("openai:m", {"OPENAI_BASE_URL": url}, None).dialect == "compatible"


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":8000", "http://127.0.0.1:8000/v1"),
        ("https://box.test/v1/", "https://box.test/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(host, url):
    endpoint = find_endpoint("ollama:qwen3:8b", {"OLLAMA_HOST": host}, None)
    assert (endpoint.model, endpoint.url) == ("qwen3:8b", url)


@pytest.mark.parametrize(
    ("spec", "environment", "settings", "named"),
    [
        ("gpt-4o", KEYS, {}, "provider:name"),
        ("", KEYS, {}, "provider:name"),
        ("antropic:claude", KEYS, {}, "no model provider 'antropic'"),
        ("anthropic", {"ANTHROPIC_API_KEY": " "}, {}, "set ANTHROPIC_API_KEY"),
        ("openai", {}, {}, "set OPENAI_API_KEY"),
        ("openai", {"OPENAI_API_KEY": f"{KEY}\n{KEY}"}, {}, "OPENAI_API_KEY holds"),
        ("deepseek:deepseek-chat", {}, {}, "set DEEPSEEK_API_KEY"),
        ("cohere:command", {}, {}, r"pydantic-ai-slim\[cohere\]"),
        ("openai", KEYS, {"base_url": "localhost:8000"}, "http://"),
        ("ollama", {"OLLAMA_HOST": "localhost:port"}, {}, "http://"),
        ("openai", KEYS, {"temperature": 7}, "temperature"),
        ("openai", KEYS, {"reply_tokens": 0}, "reply length"),
    ],
)
def test_a_bad_setting_is_named(spec, environment, settings, named):
    with pytest.raises(InputError, match=named) as caught:
        open_model(spec, environment, **settings)
    assert KEY not in str(caught.value)


async def test_another_provider_gets_its_key_from_the_given_environment(scripted):
    _, fake = scripted("chat", in_turn("Blue."))
    model = open_model("alibaba:qwen-max", {"DASHSCOPE_API_KEY": KEY}, base_url=f"{fake.url}/v1")
    await model.check()
    assert (await model.ask(Prompt("", "Why?"), str)).value == "Blue."


def test_a_key_suggests_its_flag():
    assert suggest_model_flag({"OPENAI_API_KEY": KEY}) == "--model openai"
    assert suggest_model_flag(KEYS) == "--model anthropic"
    assert suggest_model_flag({"ANTHROPIC_API_KEY": ""}) is None


def test_importing_the_package_loads_no_provider():
    code = "import sys, citewell.inference.language; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic_ai", "openai", "anthropic", "httpx2"} & set(loaded)
