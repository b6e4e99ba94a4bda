"""ONNX files: networks from other runtimes, and ours for them."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from crib_agents.players.formats.model_file import KEY
from crib_agents.players.formats.network import Network
from crib_agents.support.extras import need_extra
from crib_env.errors import InputError, check_version

VERSION = 1
INPUT = "observations"
_OPSET, _IR_VERSION = 13, 7  # Old enough for every runtime.


class OnnxModel(NamedTuple):
    session: Any  # onnxruntime's
    architecture: dict[str, Any]  # Empty unless `crib export` wrote the file.


def read_onnx(path: Path) -> tuple[OnnxModel, str]:
    """The model in a file, and the file's SHA-256."""
    need_extra("onnx", "onnxruntime")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # A match has its own threads.
    options.log_severity_level = 4  # Its errors are raised as well as logged.
    try:
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        about = json.loads(session.get_modelmeta().custom_metadata_map.get(KEY, "{}"))
        version, architecture = about.get("version", VERSION), dict(about.get("architecture", {}))
    except Exception as error:  # onnxruntime's errors share no narrower class.
        raise InputError(f"{path} is damaged, or is not an ONNX model: {error}") from None
    check_version(path, version, VERSION)
    content = b"".join(each.read_bytes() for each in (path, *weight_files(path)))
    return OnnxModel(session, architecture), hashlib.sha256(content).hexdigest()


def weight_files(path: Path) -> list[Path]:
    """torch writes the weights of `net.onnx` beside it, in `net.onnx.data`."""
    data = path.with_name(f"{path.name}.data")
    return [data] if path.suffix.lower() == ".onnx" and data.is_file() else []


def onnx_of_layers(network: Network, output: str) -> Any:
    """An `onnx.ModelProto` from `INPUT`, float32[n, size], to `output`, float32[n, 28]."""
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
    """A file of an `onnx.ModelProto`, which says what it reads and gives."""
    about = json.dumps({"version": VERSION, "architecture": architecture})
    proto.metadata_props.add(key=KEY, value=about)
    return bytes(proto.SerializeToString())
