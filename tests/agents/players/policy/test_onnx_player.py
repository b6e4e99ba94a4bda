import pickle
import sys
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from crib_agents import InputError, Policy, export, load_player
from crib_agents.players.loading import open_bundle
from crib_env.observations.version_1 import CARDS
from helpers import DATA, positions

pytestmark = pytest.mark.usefixtures("crib")

VIEWS = [game.view(game.turn) for game in positions(0)]
WEIGHTS = np.random.default_rng(0).normal(size=(CARDS.size, 28)).astype(np.float32)


def write(rows="n", weights=WEIGHTS, masked=False):
    """A network as another library would save it. With masks, it gives actions."""
    info, (inputs, outputs) = helper.make_tensor_value_info, weights.shape
    nodes = [helper.make_node("MatMul", ["x", "w"], ["y"])]
    takes, gives = (
        [info("x", TensorProto.FLOAT, [rows, inputs])],
        info("y", TensorProto.FLOAT, [rows, outputs]),
    )
    if masked:
        nodes.append(helper.make_node("Where", ["mask", "y", "low"], ["legal"]))
        nodes.append(helper.make_node("ArgMax", ["legal"], ["action"], axis=1))
        takes.insert(0, info("mask", TensorProto.BOOL, [rows, 28]))
        gives = info("action", TensorProto.INT64, [rows, 1])
    tensors = map(numpy_helper.from_array, (weights, np.float32(-1e9)), ("w", "low"))
    graph = helper.make_graph(nodes, "g", takes, [gives], list(tensors))
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
    onnx.save(model, "net.onnx")


def test_an_exported_model_plays_as_it_did(crib):
    told = crib("export", DATA / "run-v1", "--out", "mine.onnx", "--json").json
    assert (told["observation"], told["output"]) == ("features", "logits")
    onnx.checker.check_model("mine.onnx", full_check=True)
    ours, theirs = (load_player(f"{name}:sample") for name in (DATA / "run-v1", "mine.onnx"))
    assert theirs.probabilities(VIEWS) == pytest.approx(ours.probabilities(VIEWS), abs=1e-6)
    assert crib("eval", "mine.onnx", "random", "--games", 4, "--no-adjust").status == 0
    assert "never overwritten" in crib("export", DATA / "run-v1", "--out", "mine.onnx").refusal
    assert "more than one network" in crib("export", "champion-v2", "--out", "c.onnx").refusal


@pytest.mark.parametrize("options", [{}, {"rows": 1}, {"rows": 7}, {"masked": True}], ids=str)
def test_a_network_from_elsewhere_plays_its_best_legal_action(options):
    write(**options)
    expected = Policy(lambda observations, _: observations @ WEIGHTS, output="values").act(VIEWS)
    assert load_player("net.onnx").act(VIEWS).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("weights", "cause"), [(WEIGHTS[:9], "reads 9 numbers"), (WEIGHTS[:, :9], r"shape \(n, 28\)")]
)
def test_a_network_that_does_not_fit_is_named(weights, cause):
    write(weights=weights)
    with pytest.raises(InputError, match=cause):
        load_player("net.onnx")


def end_in(path, *operators):
    model = onnx.load(path)
    for number, operator in enumerate(operators):
        flow, model.graph.output[0].name = model.graph.output[0].name, f"end{number}"
        model.graph.node.append(helper.make_node(operator, [flow], [f"end{number}"]))
    onnx.save(model, path)


@pytest.mark.parametrize("ending", [["Softmax"], ["LogSoftmax"], ["LogSoftmax", "Exp"]], ids=str)
@pytest.mark.parametrize("exported", [False, True])
def test_a_file_that_ends_in_a_softmax_is_sampled_by_its_probabilities(ending, exported):
    export(DATA / "run-v1", "net.onnx") if exported else write()
    expected = load_player("net.onnx:sample").probabilities(VIEWS)
    end_in("net.onnx", *ending)
    assert load_player("net.onnx:sample").probabilities(VIEWS) == pytest.approx(expected, abs=1e-4)


def test_outputs_that_may_be_read_in_two_ways_get_a_question():
    write()
    end_in("net.onnx", "Sigmoid")
    with pytest.raises(InputError, match="logits or probabilities"):
        load_player("net.onnx:sample")
    write()
    end_in("net.onnx", "Neg")
    model = onnx.load("net.onnx")
    model.graph.output.append(helper.make_tensor_value_info("y", TensorProto.FLOAT, ["n", 28]))
    onnx.save(model, "net.onnx")
    with pytest.raises(InputError, match="Which is the policy"):
        load_player("net.onnx")


def test_an_exported_file_that_is_partly_zeroed_is_refused():
    export(DATA / "run-v1", "mine.onnx")
    content = Path("mine.onnx").read_bytes()
    for at in np.linspace(0, len(content) - 64, 40).astype(int):
        if any(content[at : at + 64]):
            Path("net.onnx").write_bytes(content[:at] + bytes(64) + content[at + 64 :])
            with pytest.raises(InputError, match="damaged"):
                load_player("net.onnx")


@pytest.mark.parametrize("location", ["net.onnx.data", "weights.bin"])
def test_weights_in_a_file_of_their_own_are_part_of_the_player(location):
    Path("far").mkdir()
    players = []
    for sign in (1, -1):
        write(weights=sign * WEIGHTS)
        Path("far", location).unlink(missing_ok=True)
        onnx.save(
            onnx.load("net.onnx"), "far/net.onnx", save_as_external_data=True, location=location
        )
        players.append(load_player("far/net.onnx"))
    assert players[0].sha256 != players[1].sha256
    for twin in (open_bundle(pickle.loads(pickle.dumps(players[1].bundle))), deepcopy(players[1])):
        assert twin.act(VIEWS).tolist() == players[1].act(VIEWS).tolist()


def test_a_damaged_file_and_a_missing_extra_are_named(crib, tmp_path, monkeypatch):
    (tmp_path / "net.onnx").write_text("junk")
    assert "not an ONNX model" in crib("eval", "net.onnx", "random").refusal
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "[onnx]" in crib("eval", "net.onnx", "random").refusal
