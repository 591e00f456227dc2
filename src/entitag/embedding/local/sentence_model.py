"""A sentence model put together from its files: tokenizer, network and pooling."""

import hashlib
from collections.abc import Callable
from functools import reduce
from operator import matmul
from typing import TYPE_CHECKING

from safetensors.numpy import load_file

from entitag._util.arrays import Floats, unit_rows
from entitag.embedding.embedder import pool
from entitag.embedding.local.chunker import Chunker
from entitag.embedding.local.runtime import OnnxNetwork
from entitag.embedding.local.sources import ModelSource

if TYPE_CHECKING:
    from entitag.embedding.local.bert import BertNetwork

POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}
# In order of preference: int8 for any processor, then full precision.
_GRAPHS = ["model_quantized.onnx", "model_quint8_avx2.onnx", "model.onnx"]
# Attention is quadratic, so even a model that could take more is given chunks of this length.
_LONGEST_CHUNK = 512
# The chunk length for a model that states none. The length in tokenizer.json is often stale, and is ignored.
_USUAL_CHUNK = 256


class SentenceModel:
    """A tokenizer, a network and its pooling, which embed one text at a time.

    Texts are not batched, since int8 quantisation would make a vector depend on the rest of its batch.
    """

    def __init__(self, source: ModelSource, pooling: str | None, max_tokens: int | None) -> None:
        if not (tokenizer := source.json("tokenizer.json")):
            raise ValueError("it has no tokenizer.json")
        self.chunker = Chunker(tokenizer, max_tokens or _token_limit(source))
        self._network = _network(source)
        self._pool = (lambda vector: vector) if self._network.pools else POOLINGS[_pooling(source, pooling)]
        self._layers = [] if self._network.pools else _linear_layers(source)

    def embed(self, text: str) -> Floats:
        """Return the mean of the vectors of the text's chunks, weighted by their numbers of tokens."""
        chunks = self.chunker.chunks(text)
        vectors = (reduce(matmul, self._layers, self._pool(self._network(ids))) for ids in chunks)
        return pool([unit_rows(vector) for vector in vectors], [len(ids) for ids in chunks])


def _token_limit(source: ModelSource) -> int:
    if own := source.json("sentence_bert_config.json").get("max_seq_length"):
        return min(own, _LONGEST_CHUNK)
    return int(min(source.json("tokenizer_config.json").get("model_max_length", _USUAL_CHUNK), _USUAL_CHUNK))


def content_digest(source: ModelSource, pooling: str | None, max_tokens: int | None) -> str:
    """Hash the files and settings that the vectors depend on, wherever the model is stored."""
    files = ["tokenizer.json", *_network_files(source), *(file for file in source.files if "Dense/" in file)]
    digests = [source.digest(file).hex() for file in files]
    return hashlib.sha256(
        repr([digests, _pooling(source, pooling), max_tokens or _token_limit(source)]).encode()
    ).hexdigest()


def _network_files(source: ModelSource) -> list[str]:
    """List the files that hold the network, with the main one first."""
    graphs = [file for file in source.files if file.endswith(".onnx")]
    preferred = [file for name in _GRAPHS for file in graphs if file.rpartition("/")[2] == name]
    if graph := next(iter(preferred + graphs), None):
        # Large graphs keep their weights beside them, as in model.onnx_data.
        return sorted(file for file in source.files if file.startswith(graph))
    if "model.safetensors" not in source.files:
        raise ValueError("it has neither an ONNX file nor model.safetensors")
    return ["model.safetensors", "config.json"]


def _network(source: ModelSource) -> OnnxNetwork | BertNetwork:
    main, *_ = map(source.path, files := _network_files(source))
    if files[0].endswith(".onnx"):
        return OnnxNetwork(main)
    from entitag.embedding.local.bert import BertNetwork

    return BertNetwork(main, source.json("config.json"))


def _linear_layers(source: ModelSource) -> list[Floats]:
    """The matrices of the layers after pooling, such as the one that fine-tuning adds."""
    paths = [step["path"] for step in source.json("modules.json") if step["type"].endswith(".Dense")]
    for config in (source.json(f"{path}/config.json") for path in paths):
        is_linear = config.get("activation_function", "").endswith("Identity")
        if not is_linear or config.get("bias") or config.get("use_residual"):
            raise ValueError("it has a Dense layer that is more than a matrix")
    return [load_file(source.path(f"{path}/model.safetensors"))["linear.weight"].T for path in paths]


def _pooling(source: ModelSource, asked: str | None) -> str:
    steps = {step["type"].rpartition(".")[2]: step["path"] for step in source.json("modules.json")}
    if others := steps.keys() - {"Transformer", "Pooling", "Normalize", "Dense"}:
        raise ValueError(f"it has a {min(others)} layer")
    config = source.json(f"{steps.get('Pooling', '1_Pooling')}/config.json")
    # Older files have a flag for each mode, such as pooling_mode_cls_token.
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if on and "pooling_mode_" in key]
    flagged = "+".join(flag.removesuffix("_tokens").removesuffix("_token") for flag in flags)
    mode = str(asked or config.get("pooling_mode") or flagged or "mean")
    if mode not in POOLINGS:
        raise ValueError(f"its pooling is {mode}, not one of {', '.join(POOLINGS)}")
    return mode
