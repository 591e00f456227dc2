"""onnxruntime sessions, set up so that one text always gives the same vector."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from entitag._util.arrays import Floats


def open_session(graph: Path | bytes) -> Any:
    """Open an onnxruntime session that runs on its caller's thread. Several threads can call it at once."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # must come before the import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # failures are raised, so they need no log
    options.enable_mem_pattern = False  # the pattern would be planned again for each length of text
    # On the CPU, this fused operator takes six times as long as the two that it replaces.
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


class OnnxNetwork:
    """A network from an ONNX file."""

    def __init__(self, path: Path) -> None:
        self._session = open_session(path)
        self._inputs = [given.name for given in self._session.get_inputs()]
        outputs = [output.name for output in self._session.get_outputs()]
        #: Whether the graph ends in the model's own pooling.
        self.pools = "sentence_embedding" in outputs
        self._output = ["sentence_embedding" if self.pools else outputs[0]]

    def __call__(self, ids: list[int]) -> Floats:
        """Run the network on one chunk of token ids: a vector per token, or one vector if the graph pools."""
        row = np.array([ids], np.int64)
        feeds = {
            "input_ids": row,
            "attention_mask": np.ones_like(row),
            "token_type_ids": np.zeros_like(row),
            "position_ids": np.arange(len(ids), dtype=np.int64)[None],
        }
        return self._session.run(self._output, {name: feeds[name] for name in self._inputs})[0][0]
