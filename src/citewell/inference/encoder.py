"""Runs a transformer over texts or pairs of texts, on ONNX Runtime."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from citewell.control.cores import usable_cores
from citewell.inference.workload import Workload

if TYPE_CHECKING:
    from tokenizers import Encoding

Vector = NDArray[np.float32]

_CORES = min(usable_cores(), 8)
# For all models together: more inputs at once than there are cores would only add memory.
_WORKLOAD = Workload(_CORES)


class Encoder:
    """Blocking, and safe to share between threads. `folder` comes from `local.ready_folder`."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_tokens)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = _CORES
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [slot.name for slot in self._session.get_inputs()]

    def run(self, inputs: Sequence[str | tuple[str, str]]) -> list[Vector]:
        """The model's output for each input: its logits, or one vector a token.

        Each core takes one input at a time, the longest first. On a CPU that is faster than
        padded batches, and in int8 it keeps an input's score from depending on the others.
        """
        encodings = self._tokenizer.encode_batch(list(inputs), encode_special_tokens=True)
        order = sorted(range(len(encodings)), key=lambda place: -len(encodings[place].ids))
        jobs = [partial(self._run_one, encodings[place]) for place in order]
        outputs = _WORKLOAD.submit(jobs, sum(len(encoding.ids) for encoding in encodings))
        by_place = dict(zip(order, outputs, strict=True))
        return [by_place[place].result() for place in range(len(encodings))]

    def _run_one(self, encoding: "Encoding") -> Vector:
        feed = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        arrays = {name: np.array([feed[name]], dtype=np.int64) for name in self._inputs}
        output: Vector = self._session.run(None, arrays)[0][0]
        return output
