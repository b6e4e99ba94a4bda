"""ONNX files: networks from other runtimes, and ours for them."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from crib_agents.players.model_file import KEY
from crib_agents.players.network import Network
from crib_agents.support.extras import need_extra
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
    """Return a network as an `onnx.ModelProto`.

    It goes from `INPUT`, float32[n, size], to `output`, float32[n, 28].
    """
    from onnx import TensorProto, helper, numpy_helper

    nodes, tensors, flow = [], list[Any](), INPUT
    for depth, (weight, bias) in enumerate(network.layers):
        if depth:
            nodes.append(helper.make_node(network.activation.title(), [flow], [f"input.{depth}"]))
            flow = f"input.{depth}"
        names = f"weight.{depth}", f"bias.{depth}"
        tensors += map(numpy_helper.from_array, (weight, bias), names)
        result = output if depth + 1 == len(network.layers) else f"output.{depth}"
        nodes.append(helper.make_node("Gemm", [flow, *names], [result]))
        flow = result
    first, last = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", size])]
        for name, size in ((INPUT, len(network.layers[0][0])), (output, len(bias)))
    )
    graph, opset = helper.make_graph(nodes, "policy", first, last, tensors), ("", _OPSET)
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid(*opset)], ir_version=_IR_VERSION
    )


def onnx_bytes(proto: Any, architecture: dict[str, Any]) -> bytes:
    """Return the file of an `onnx.ModelProto`, stamped with what it reads and gives."""
    about = {"version": VERSION, "architecture": architecture, "weights": _checksums(proto)}
    proto.producer_name = KEY
    proto.metadata_props.add(key=KEY, value=json.dumps(about))
    return bytes(proto.SerializeToString())
