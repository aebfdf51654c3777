"""Runs a transformer over texts or pairs of texts, on ONNX Runtime."""

import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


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
        options.intra_op_num_threads = min(_usable_cores(), 8)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [slot.name for slot in self._session.get_inputs()]
        # One input already uses every core; more at once would only add memory.
        self._turn = threading.Lock()

    def run(self, inputs: Sequence[str | tuple[str, str]]) -> list[Vector]:
        """The model's output for each input: its logits, or one vector a token.

        Inputs run one at a time. On a CPU that is as fast as padded batches, and in int8 it keeps
        an input's score from depending on the others.
        """
        outputs = []
        for encoding in self._tokenizer.encode_batch(list(inputs), encode_special_tokens=True):
            feed = {
                "input_ids": encoding.ids,
                "attention_mask": encoding.attention_mask,
                "token_type_ids": encoding.type_ids,
            }
            arrays = {name: np.array([feed[name]], dtype=np.int64) for name in self._inputs}
            with self._turn:
                outputs.append(self._session.run(None, arrays)[0][0])
        return outputs


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
