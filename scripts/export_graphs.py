"""Writes the weightless ONNX graphs that Citewell ships, in src/citewell/inference/graphs.

Needs torch, transformers and onnx, which Citewell itself does not: at first use it binds the
downloaded weights to these graphs.
"""

from pathlib import Path

import onnx
import torch
from transformers import AutoModelForSequenceClassification

MODELS = [
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "cross-encoder/nli-deberta-v3-xsmall",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
]
GRAPHS = Path(__file__).parents[1] / "src/citewell/inference/graphs"
INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class Logits(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, *tensors: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(INPUTS, tensors, strict=True))).logits


def export(name: str) -> None:
    model = AutoModelForSequenceClassification.from_pretrained(
        name, attn_implementation="eager", dtype=torch.float32
    )
    with torch.no_grad():
        for weights in model.parameters():
            # The exporter would merge weights that happen to be equal.
            weights.normal_()
    # Only the first token is classified, so the last layer need not work out the others.
    model.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(
        lambda _, tensors: tuple(tensor[:, :1] for tensor in tensors)
    )
    mask = torch.ones(2, 16, dtype=torch.long)
    mask[1, 9:] = 0
    config = model.config
    path = GRAPHS / f"{config.model_type}-{config.num_hidden_layers}x{config.hidden_size}.onnx"
    torch.onnx.export(
        Logits(model).eval(),
        (mask * 5, mask, mask * 0),
        path,
        input_names=INPUTS,
        output_names=["logits"],
        dynamic_axes={key: {0: "batch", 1: "tokens"} for key in INPUTS} | {"logits": {0: "batch"}},
        export_params=False,
        do_constant_folding=False,
        opset_version=17,
        dynamo=False,
    )
    graph = onnx.load(path)
    onnx.helper.strip_doc_string(graph)
    onnx.save(graph, path)


if __name__ == "__main__":
    for model_name in MODELS:
        export(model_name)
