"""Finds a local model's files: in a folder that the user names, or on the Hugging Face hub."""

import os
from pathlib import Path
from typing import Any

import platformdirs

from citewell.control.events import Events
from citewell.errors import InputError, ServiceError


class ModelUnavailableError(ServiceError):
    """A model could not be downloaded. A run goes on without it, and says so."""


def cache_folder() -> Path:
    return platformdirs.user_cache_path("citewell", appauthor=False)


def is_folder_name(name: str) -> bool:
    """Hub names look like `owner/model`; anything else is meant as a path."""
    return Path(name).is_dir() or name.count("/") != 1 or name.startswith((".", "/", "~"))


def find_file(name: str, candidates: tuple[str, ...], events: Events) -> Path:
    """The first of the candidates that the model has."""
    for filename in candidates:
        path = (
            _in_folder(name, filename)
            if is_folder_name(name)
            else _from_hub(name, filename, events)
        )
        if path:
            return path
    raise InputError(f"The model {name} has no {' or '.join(candidates)}.")


def _in_folder(name: str, filename: str) -> Path | None:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        raise InputError(f"There is no model folder {name}.")
    return folder / filename if (folder / filename).is_file() else None


def _from_hub(name: str, filename: str, events: Events) -> Path | None:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from tqdm import tqdm

    if isinstance(cached := try_to_load_from_cache(name, filename), str):
        return Path(cached)

    class Progress(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total and self.total > 5e6:
                task = f"Downloading {name} ({self.total / 1e6:.0f} MB)"
                events.progress(task, int(self.n), int(self.total))

    try:
        return Path(hf_hub_download(name, filename, tqdm_class=Progress))
    except RemoteEntryNotFoundError:
        return None
    # The hub's client raises errors of its own, of its HTTP library and of the file system.
    except Exception as error:
        cause = type(error.__cause__ or error).__name__
        raise ModelUnavailableError(f"{name} could not be downloaded ({cause})") from error
