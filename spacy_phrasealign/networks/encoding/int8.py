"""BERT's layers with 8-bit matrix products, on ONNX Runtime.

Each piece has its own scale: with one for the batch, its longest vector would blur all others.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from ...errors import ModelError
from .bert import Bert

# Seven bits for the weights: without VNNI, a CPU's sums of eight-bit products overflow.
_WEIGHT_LEVELS, _INPUT_LEVELS = 63, 127
_CONTRIB = "com.microsoft"


class Int8Bert:
    def __init__(self, bert: Bert, layers: Sequence[int]):
        try:
            import onnx
            import onnxruntime
        except ImportError as error:
            raise ModelError(
                "int8 needs ONNX Runtime: install the package with its `int8` extra, as in "
                "pip install '.[int8]'."
            ) from error
        self.bert, self.tokenizer = bert, bert.tokenizer
        self.device, self.max_pieces, self.width = bert.device, bert.max_pieces, bert.width
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # torch is next
        model = _Graph(onnx, bert).model(bert.from_the_start(layers))
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, rows: Sequence[list[int]], layers: Sequence[int]) -> Sequence[torch.Tensor]:
        """`layers` must be those that it was made for."""
        lengths = list(map(len, rows))
        embedded = pad_sequence(list(self.bert.embedded(rows).split(lengths)), batch_first=True)
        inputs = {"embedded": embedded.numpy(), "lengths": np.array(lengths, np.int32)}
        return torch.from_numpy(np.stack(self._session.run(None, inputs), 2)).unbind()


class _Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, onnx: Any, bert: Bert):
        self.onnx, self.bert = onnx, bert
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def model(self, layers: Sequence[int]) -> bytes:
        helper, types, states = self.onnx.helper, self.onnx.TensorProto, ["embedded"]
        for number in range(self.bert.depth):
            states.append(self._layer(f"encoder.layer.{number}", states[-1]))
        outputs = [self._node("Identity", states[layer]) for layer in layers]
        embedded = helper.make_tensor_value_info("embedded", types.FLOAT, [None] * 3)
        lengths = helper.make_tensor_value_info("lengths", types.INT32, [None])
        states = [helper.make_tensor_value_info(name, types.FLOAT, [None] * 3) for name in outputs]
        graph = helper.make_graph(self.nodes, "bert", [embedded, lengths], states, self.constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=sets, ir_version=8).SerializeToString())

    def _layer(self, name: str, x: str) -> str:
        rounded = self._rounded(x)
        parts = [
            self._linear(f"{name}.attention.self.{n}", *rounded) for n in ("query", "key", "value")
        ]
        biases = torch.cat(
            [self._weight(f"{name}.attention.self.{n}.bias") for n in ("query", "key", "value")]
        )
        options = {"domain": _CONTRIB, "num_heads": self.bert.heads}
        mixed = self._node("MultiHeadAttention", *parts, biases, "lengths", **options)
        x = self._output(f"{name}.attention.output", mixed, x)
        inner = self._linear(f"{name}.intermediate.dense", *self._rounded(x))
        bias = self._weight(f"{name}.intermediate.dense.bias")
        return self._output(
            f"{name}.output", self._node("BiasGelu", inner, bias, domain=_CONTRIB), x
        )

    def _output(self, name: str, x: str, residual: str) -> str:
        product = self._linear(f"{name}.dense", *self._rounded(x))
        parts = ("LayerNorm.weight", "LayerNorm.bias", "dense.bias")
        weights = (self._weight(f"{name}.{part}") for part in parts)
        options = {"domain": _CONTRIB, "epsilon": self.bert.epsilon}
        return self._node("SkipLayerNormalization", product, residual, *weights, **options)

    def _rounded(self, x: str) -> tuple[str, str]:
        """As bytes around 128, and each piece's scale."""
        top = self._node("ReduceMax", self._node("Abs", x), axes=[-1])
        step, zero = np.float32(1 / _INPUT_LEVELS), np.uint8(128)
        return self._node("QuantizeLinear", self._node("Div", x, top), step, zero), top

    def _linear(self, name: str, rounded: str, scale: str) -> str:
        """Without its bias, which the next node adds."""
        weight = self._weight(f"{name}.weight")
        steps = weight.abs().amax(1).clamp(min=1e-12) / _WEIGHT_LEVELS
        table = (weight / steps[:, None]).round_().to(torch.int8).T
        step, zero = np.float32(1 / _INPUT_LEVELS), np.uint8(128)
        product = self._node(
            "MatMulIntegerToFloat", rounded, table, step, steps, zero, domain=_CONTRIB
        )
        return self._node("Mul", product, scale)

    def _weight(self, name: str) -> torch.Tensor:
        return self.bert.weights[name].detach()

    def _node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.asarray(value), name))
        return name
