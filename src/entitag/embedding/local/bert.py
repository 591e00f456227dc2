"""An int8 ONNX graph made from a BERT model's own weights, for models that come with no ONNX file."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from entitag._util.arrays import Floats
from entitag.embedding.local.runtime import open_session

_CONTRIB = "com.microsoft"
# Weights are quantised to seven bits. With eight, the sums can overflow on processors without VNNI.
_LARGEST_WEIGHT = 63


class BertNetwork:
    """A BERT encoder from a safetensors file. Word vectors stay on disk until a text uses them."""

    pools = False

    def __init__(self, path: Path, config: dict[str, Any]) -> None:
        kind = [config.get(key) for key in ("model_type", "hidden_act", "position_embedding_type")]
        if kind not in (["bert", "gelu", "absolute"], ["bert", "gelu", None]):
            raise ValueError("it has no ONNX file and is not a plain BERT")
        weights = safe_open(path, "numpy")
        self._words = weights.get_slice("embeddings.word_embeddings.weight")
        graph = _Graph(weights, config)
        first_segment = graph.weight("embeddings.token_type_embeddings.weight")[0]
        self._positions = graph.weight("embeddings.position_embeddings.weight") + first_segment
        self._session = open_session(graph.encoder())

    def __call__(self, ids: list[int]) -> Floats:
        """Run the encoder on one chunk of token ids, and return a vector per token."""
        words = np.concatenate([self._words[token : token + 1] for token in ids])
        tokens = words + self._positions[: len(ids)]
        return self._session.run(None, {"tokens": tokens[None]})[0][0]


class _Graph:
    """Builds the ONNX graph of a BERT encoder. Each private method adds to it and names its output."""

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def weight(self, name: str) -> Floats:
        return self._weights.get_tensor(name).astype(np.float32)

    def encoder(self) -> bytes:
        states = self._norm("tokens", "embeddings")
        for layer in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{layer}")
        shape: list[int | str] = [1, "length", self._config["hidden_size"]]
        given, result = (
            helper.make_tensor_value_info(n, TensorProto.FLOAT, shape) for n in ("tokens", states)
        )
        graph = helper.make_graph(self._nodes, "bert", [given], [result], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()

    def _layer(self, states: str, name: str) -> str:
        parts = [self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self._op(
            _CONTRIB, "MultiHeadAttention", *parts, num_heads=self._config["num_attention_heads"]
        )
        states = self._output(attended, states, f"{name}.attention.output")
        widened = self._op(_CONTRIB, "Gelu", self._linear(states, f"{name}.intermediate.dense"))
        return self._output(widened, states, f"{name}.output")

    def _output(self, states: str, skipped: str, name: str) -> str:
        return self._norm(self._op("", "Add", self._linear(states, f"{name}.dense"), skipped), name)

    def _norm(self, states: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        return self._op("", "LayerNormalization", states, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _linear(self, states: str, name: str) -> str:
        matrix = self.weight(f"{name}.weight").T
        scales = np.maximum(np.abs(matrix).max(axis=0), np.float32(1e-12)) / _LARGEST_WEIGHT
        rounded = np.round(matrix / scales).astype(np.int8)
        return self._op(
            _CONTRIB, "DynamicQuantizeMatMul", states, rounded, scales, "", self.weight(f"{name}.bias")
        )

    def _op(self, domain: str, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        result = f"result{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], domain=domain, **attributes))
        return result

    def _constant(self, array: Any) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name
