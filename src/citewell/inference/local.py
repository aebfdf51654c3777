"""Makes a local model ready to run, once, in the user's cache folder."""

import shutil
import subprocess
import sys
from json import loads
from pathlib import Path
from typing import Literal

from filelock import FileLock

from citewell.control.events import Events
from citewell.errors import InputError
from citewell.evidence.text import sha256
from citewell.inference.hub import ModelUnavailableError, cache_folder, find_file, is_folder_name

Precision = Literal["float32", "int8"]

_GRAPHS = Path(__file__).parent / "graphs"
_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
_FORMAT = 1


def ready_folder(name: str, precision: Precision, events: Events, *, classifier: bool) -> Path:
    """A folder with the model's `model.onnx`, `tokenizer.json` and `config.json`."""
    folder = cache_folder() / "models" / _folder_name(name, precision)
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                draft = Path(f"{folder}.draft")
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                _fill(draft, name, precision, events, classifier)
                draft.rename(folder)
    except OSError as error:
        raise ModelUnavailableError(f"{name} could not be saved ({error})") from error
    return folder


def _folder_name(name: str, precision: Precision) -> str:
    identity = name
    if is_folder_name(name):
        files = sorted(Path(name).expanduser().resolve().glob("*"))
        identity = str([(file, file.stat().st_mtime_ns) for file in files])
    return f"{Path(name).name}-{precision}-{_FORMAT}-{sha256(identity)[:8]}"


def _fill(folder: Path, name: str, precision: Precision, events: Events, classifier: bool) -> None:
    for filename in ("config.json", "tokenizer.json"):
        shutil.copyfile(find_file(name, (filename,), events), folder / filename)
    graph = _shipped_graph(folder / "config.json") if classifier else None
    candidates = (
        *(("model.safetensors",) if graph else ()),
        *(("onnx/model_quantized.onnx",) if precision == "int8" else ()),
        *_ONNX_FILES,
    )
    weights = find_file(name, candidates, events)
    if weights.suffix == ".onnx":
        shutil.copyfile(weights, folder / "model.onnx")
        return
    events.emit("status", f"Preparing {name}, once")
    command = [sys.executable, "-P", "-m", "citewell.inference.prepare"]
    arguments = [str(graph), str(weights), str(folder / "model.onnx"), precision]
    result = subprocess.run(
        [*command, *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"The model {name} could not be prepared: {cause}")


def _shipped_graph(config_path: Path) -> Path | None:
    config = loads(config_path.read_bytes())
    kind, layers, width = map(config.get, ("model_type", "num_hidden_layers", "hidden_size"))
    graph = _GRAPHS / f"{kind}-{layers}x{width}.onnx"
    return graph if graph.is_file() else None
