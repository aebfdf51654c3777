"""Settings, strongest first: flags, the environment, `.env`, `citewell.toml`."""

import io
import json
import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

import platformdirs
from dotenv import dotenv_values
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from citewell.errors import InputError
from citewell.evidence.text import normalise
from citewell.readers.text import decode

CONFIG_FILE = "citewell.toml"
_PREFIX = "CITEWELL_"


class Settings(BaseModel):
    """Each is `name` in citewell.toml and `CITEWELL_NAME` elsewhere. See docs/settings.md."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    home: Path = platformdirs.user_data_path("citewell", appauthor=False)
    model: str = "none"
    fast_model: str | None = None
    fast_model_url: str | None = None
    temperature: float | None = Field(default=None, ge=0)
    reply_tokens: PositiveInt | None = None
    context_window: PositiveInt | None = None
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    entailment_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    entailment_languages: str = "en"
    speech_model: str = "piper"
    speech_voices: str | None = None
    chat_turns: PositiveInt = 8
    # It may hold a password. Never store or print it.
    database_url: str | None = Field(default=None, repr=False)
    contact: str | None = None
    allow_private: bool = False
    fetch_seconds: PositiveFloat = 15
    cache_hours: float = Field(default=24, ge=0)
    max_question_characters: PositiveInt = 10_000
    max_file_mb: PositiveFloat = 200
    max_unpacked_mb: PositiveFloat = 500
    max_page_mb: PositiveFloat = 25
    max_report_mb: PositiveFloat = 5
    max_upload_mb: PositiveFloat = 50
    max_total_upload_mb: PositiveFloat = 2000
    max_queued_runs: PositiveInt = 100
    read_seconds: PositiveFloat = 120
    # Every variable from all three places, keys included. Never store or print it.
    environment: Mapping[str, str] = Field(default_factory=dict, repr=False, exclude=True)


NAMES = [name for name in Settings.model_fields if name != "environment"]


def load_settings() -> Settings:
    """The working folder's citewell.toml is stronger than the one in the home folder."""
    variables = _from_toml(Path(CONFIG_FILE)) | _from_dotenv() | _set_values(os.environ)
    home = Path(variables.get(f"{_PREFIX}HOME") or Settings().home).expanduser().absolute()
    variables = _from_toml(home / CONFIG_FILE) | variables
    values = {name: variables[key] for name in NAMES if (key := _variable(name)) in variables}
    try:
        return Settings.model_validate({**values, "home": home, "environment": variables})
    except ValidationError as error:
        problem = error.errors()[0]
        name = _variable(str(problem["loc"][0]))
        raise InputError(f"{name} is {problem['input']!r}. {problem['msg']}.") from None


def save_setting(home: Path, name: str, value: str) -> Path:
    """Adds a setting that the home folder's citewell.toml lacks, and keeps all that is there."""
    path = home / CONFIG_FILE
    text = f"{name} = {json.dumps(value)}\n{_text_of(path)}"
    draft = path.with_suffix(".draft")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def _variable(name: str) -> str:
    return _PREFIX + name.upper()


def _set_values(variables: Mapping[str, str | None]) -> dict[str, str]:
    return {key: value.strip() for key, value in variables.items() if value and value.strip()}


def _from_dotenv() -> dict[str, str]:
    return _set_values(dotenv_values(stream=io.StringIO(_text_of(Path(".env")))))


def _from_toml(path: Path) -> dict[str, str]:
    try:
        table = tomllib.loads(_text_of(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    for name in table:
        if name.lower().endswith(("_api_key", "_token")):
            raise InputError(f"{path} is no place for a key: put {name.upper()} in .env.")
        if name not in NAMES and not name.endswith("_url"):
            hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, NAMES, 1))
            raise InputError(f"{path} has the unknown setting {name}.{hint}")
    return {_variable(name): _as_text(value) for name, value in table.items()}


def _as_text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _text_of(path: Path) -> str:
    try:
        return normalise(decode(path.read_bytes())) if path.is_file() else ""
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
