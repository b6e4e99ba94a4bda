"""ONNX files: networks from other runtimes, and ours for them."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from crib_agents.players.model_file import KEY
from crib_agents.players.network import Network
from crib_agents.support.extras import need_extra
from crib_env.engine.rows import ACTIONS, PLAY_RANK, Array
from crib_env.errors import InputError, check_version

VERSION = 2
INPUT = "observations"
_OPSET, _IR_VERSION = 13, 7  # Old enough for every runtime.


class OnnxModel(NamedTuple):
    content: bytes  # With its weights inside, wherever the file kept them.
    architecture: dict[str, Any]  # Empty unless `crib export` wrote the file.
    has_softmax: bool


def read_onnx(path: Path) -> tuple[OnnxModel, str]:
    """Return the model in a file, and a SHA-256 of the file and of any others with its weights."""
    need_extra("onnx", "onnxruntime", "onnx")
    import onnx

    try:
        content = path.read_bytes()
        proto = onnx.load_model_from_string(content)
        size = proto.ByteSize()
        onnx.load_external_data_for_model(proto, str(path.resolve().parent))
        content = content if proto.ByteSize() == size else proto.SerializeToString()
        metadata = {each.key: each.value for each in proto.metadata_props}
        about = dict(json.loads(metadata.get(KEY, "{}")))
        architecture, checksums = (
            dict(about.get("architecture", {})),
            dict(about.get("weights", {})),
        )
        found = _checksums(proto) if checksums else {}
    except Exception as error:  # Those of onnx and protobuf share no narrower class.
        raise InputError(f"{path} is damaged, or is not an ONNX model: {error}") from None
    check_version(path, about.get("version", VERSION), VERSION)
    if proto.producer_name == KEY and not (architecture and checksums):
        raise InputError(f"{path} is damaged: it has lost what crib export said of it.")
    # By name, since tools that add a layer or fold a constant keep the rest as it was.
    for name in (
        name for name, checksum in checksums.items() if found.get(name, checksum) != checksum
    ):
        raise InputError(f"{path} is damaged: its weights {name} do not match their checksum.")
    has_softmax = any(node.op_type == "Softmax" for node in proto.graph.node)
    return OnnxModel(content, architecture, has_softmax), hashlib.sha256(content).hexdigest()


def _checksums(proto: Any) -> dict[str, str]:
    """Return a hash of each tensor of weights, by its name and its type."""
    from onnx import numpy_helper

    constants = (
        (node.output[0], each.t)
        for node in proto.graph.node
        for each in node.attribute
        if each.HasField("t")
    )
    tensors = [*((each.name, each) for each in proto.graph.initializer), *constants]
    return {
        f"{name}:{tensor.data_type}": hashlib.sha256(
            numpy_helper.to_array(tensor).tobytes()
        ).hexdigest()[:16]
        for name, tensor in tensors
    }


def onnx_of_layers(network: Network, output: str) -> Any:
    """Return a network as an `onnx.ModelProto`, from `INPUT` to `output`, float32[n, 28]."""
    graph = _Graph()
    return graph.model(len(network.layers[0][0]), graph.layers(network, INPUT), output)


def onnx_of_two_networks(discard: Network, play: Network, scale: float, output: str) -> Any:
    """Return the networks of the observation `choices` as one, with its values times `scale`."""
    graph, first, values = _Graph(), 0, []
    for network, moves in (discard, PLAY_RANK), (play, ACTIONS - PLAY_RANK):
        size = len(network.layers[0][0])
        bounds = [np.array([each]) for each in (first, first + moves * size, 1)]
        first += moves * size
        rows = graph.add("Reshape", graph.add("Slice", INPUT, *bounds), np.array([-1, size]))
        summed = graph.add("ReduceSum", graph.layers(network, rows), np.array([1]))
        values.append(graph.add("Reshape", summed, np.array([-1, moves])))
    scaled = graph.add("Mul", graph.add("Concat", *values, axis=1), np.array(scale, np.float32))
    return graph.model(first, scaled, output)


class _Graph:
    """An ONNX graph that is being built. Its values are known by their names."""

    def __init__(self) -> None:
        self._nodes, self._tensors = list[Any](), list[Any]()

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """Add a node whose inputs are names or constants, and return the name of its output."""
        from onnx import helper, numpy_helper

        names = []
        for each in inputs:
            if not isinstance(each, str):
                self._tensors.append(numpy_helper.from_array(each, f"tensor.{len(self._tensors)}"))
            names.append(each if isinstance(each, str) else self._tensors[-1].name)
        output = f"{operator}.{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def layers(self, network: Network, flow: str) -> str:
        for depth, (weight, bias) in enumerate(network.layers):
            flow = self.add(network.activation.title(), flow) if depth else flow
            flow = self.add("Gemm", flow, weight, bias)
        return flow

    def model(self, inputs: int, last: str, output: str) -> Any:
        """Return the model, in which the value `last` is renamed `output`."""
        from onnx import TensorProto, helper

        [node] = (node for node in self._nodes if node.output[0] == last)
        node.output[0] = output
        ends = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", size])]
            for name, size in ((INPUT, inputs), (output, ACTIONS))
        )
        graph = helper.make_graph(self._nodes, "policy", next(ends), next(ends), self._tensors)
        opsets = [helper.make_opsetid("", _OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)


def onnx_bytes(proto: Any, architecture: dict[str, Any]) -> bytes:
    """Return the file of an `onnx.ModelProto`, stamped with what it reads and gives."""
    about = {"version": VERSION, "architecture": architecture, "weights": _checksums(proto)}
    proto.producer_name = KEY
    proto.metadata_props.add(key=KEY, value=json.dumps(about))
    return bytes(proto.SerializeToString())
