"""Binds downloaded weights to a shipped graph.

Run as a process of its own, so that the memory it takes goes back to the system:

    python -m citewell.inference.prepare GRAPH WEIGHTS TARGET float32|int8
"""

import sys
from pathlib import Path
from typing import BinaryIO

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open

_ROWS_AT_ONCE = 4096
_TEXT_INPUTS = {"input_ids", "attention_mask", "token_type_ids"}


def bind(graph_path: Path, weights_path: Path, floats_path: Path) -> onnx.ModelProto:
    """The weights go to a file of their own a piece at a time, so they are never all in memory."""
    model = onnx.load(graph_path)
    graph = model.graph
    with floats_path.open("wb") as floats:
        for slot in [slot for slot in graph.input if slot.name not in _TEXT_INPUTS]:
            with safe_open(weights_path, framework="numpy") as weights:
                values = weights.get_tensor(slot.name.removeprefix("model."))
            # Transposing now leaves plain weights before each product, which int8 needs.
            if _drop_transposes(graph, slot.name):
                values = values.T
            graph.initializer.append(_written(slot.name, values, floats))
            graph.input.remove(slot)
    return model


def _written(name: str, values: NDArray[np.floating], floats: BinaryIO) -> onnx.TensorProto:
    offset = floats.tell()
    for start in range(0, len(values), _ROWS_AT_ONCE):
        floats.write(values[start : start + _ROWS_AT_ONCE].astype("<f4").tobytes())
    tensor = onnx.TensorProto(name=name, dims=values.shape, data_type=onnx.TensorProto.FLOAT)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    place = {"location": Path(floats.name).name, "offset": offset, "length": floats.tell() - offset}
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def _drop_transposes(graph: onnx.GraphProto, name: str) -> bool:
    transposes = [node for node in graph.node if node.op_type == "Transpose" and name in node.input]
    for transpose in transposes:
        graph.node.remove(transpose)
        for node in graph.node:
            if transpose.output[0] in node.input:
                node.input[list(node.input).index(transpose.output[0])] = name
    return bool(transposes)


def optimise(source: Path, target: Path) -> None:
    """Does once what ONNX Runtime would otherwise spend seconds on at every load."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(target)
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", "weights.bin"
    )
    onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def main(graph: str, weights: str, target: str, precision: str) -> None:
    bound, floats = Path(target).with_name("bound.onnx"), Path(target).with_name("bound.bin")
    onnx.save(bind(Path(graph), Path(weights), floats), bound)
    if precision == "int8":
        from onnxruntime.quantization import quantize_dynamic

        # Seven bits a weight, because the full range overflows on processors without VNNI.
        quantize_dynamic(bound, bound, per_channel=True, reduce_range=True)
    optimise(bound, Path(target))
    bound.unlink()
    floats.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
