"""Binds downloaded weights to a shipped graph.

Run as a process of its own, so that the memory it takes goes back to the system:

    python -m citewell.inference.prepare GRAPH WEIGHTS TARGET float32|int8
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from safetensors import safe_open

_TEXT_INPUTS = {"input_ids", "attention_mask", "token_type_ids"}


def bind(graph_path: Path, weights_path: Path) -> onnx.ModelProto:
    model = onnx.load(graph_path)
    graph = model.graph
    with safe_open(weights_path, framework="numpy") as weights:
        for slot in [slot for slot in graph.input if slot.name not in _TEXT_INPUTS]:
            values = weights.get_tensor(slot.name.removeprefix("model.")).astype(np.float32)
            # Transposing now leaves plain weights before each product, which int8 needs.
            if _drop_transposes(graph, slot.name):
                values = values.T
            graph.initializer.append(onnx.numpy_helper.from_array(values, slot.name))
            graph.input.remove(slot)
    return model


def _drop_transposes(graph: onnx.GraphProto, name: str) -> bool:
    transposes = [node for node in graph.node if node.op_type == "Transpose" and name in node.input]
    for transpose in transposes:
        graph.node.remove(transpose)
        for node in graph.node:
            if transpose.output[0] in node.input:
                node.input[list(node.input).index(transpose.output[0])] = name
    return bool(transposes)


def main(graph: str, weights: str, target: str, precision: str) -> None:
    # With the weights in a file of their own, loading and quantising make fewer copies of them.
    floats = Path(target).with_name("weights.bin")
    onnx.save(
        bind(Path(graph), Path(weights)), target, save_as_external_data=True, location=floats.name
    )
    if precision == "int8":
        from onnxruntime.quantization import quantize_dynamic

        # Seven bits a weight, because the full range overflows on processors without VNNI.
        quantize_dynamic(target, target, per_channel=True, reduce_range=True)
        floats.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
