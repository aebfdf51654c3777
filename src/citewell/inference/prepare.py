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
    # Transposing now leaves plain weights before each product, which is what int8 needs.
    transposes = {node.input[0]: node for node in graph.node if node.op_type == "Transpose"}
    with safe_open(weights_path, framework="numpy") as weights:
        for slot in [slot for slot in graph.input if slot.name not in _TEXT_INPUTS]:
            name = slot.name
            values = weights.get_tensor(name.removeprefix("model.")).astype(np.float32)
            if node := transposes.get(name):
                name, values = node.output[0], values.T
                graph.node.remove(node)
            graph.initializer.append(onnx.numpy_helper.from_array(values, name))
            graph.input.remove(slot)
    return model


def main(graph: str, weights: str, target: str, precision: str) -> None:
    model = bind(Path(graph), Path(weights))
    if precision == "int8":
        from onnxruntime.quantization import quantize_dynamic

        # Seven bits a weight, because the full range overflows on processors without VNNI.
        quantize_dynamic(model, target, per_channel=True, reduce_range=True)
    else:
        onnx.save(model, target, save_as_external_data=True, location="weights.bin")


if __name__ == "__main__":
    main(*sys.argv[1:])
