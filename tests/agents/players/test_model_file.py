from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

from crib_agents import load_player
from crib_agents.players.model_file import read_model
from crib_env.errors import InputError
from helpers import DATA

MODEL = DATA / "run-v1" / "model.safetensors"


def edited(**parts):
    return lambda model: replace(
        model, **{k: getattr(model, k) | v for k, v in parts.items()}
    ).to_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda model: b"", "damaged or is not a model"),
        (lambda model: model.to_bytes()[:-9], "damaged"),
        (lambda model: model.to_bytes()[:-400] + bytes(400), "checksum"),
        (lambda model: b"PK\x03\x04" + bytes(40), "zip archive"),
        (lambda model: safetensors.numpy.save(model.weights), "not a crib-env model"),
        (
            lambda model: model.to_bytes().replace(b'{\\"version\\": 3', b'{\\"version\\": 9'),
            "version 9",
        ),
        (edited(weights={"policy.0.bias": np.zeros(3, np.float32)}), "policy.0 does not fit"),
        (edited(weights={"policy.0.bias": np.full(3, np.nan, np.float32)}), "finite"),
        (edited(architecture={"kind": "tree"}), "tree"),
        (edited(architecture={"observation": []}), "observation"),
        (edited(architecture={"observation_version": 2}), "version 2"),
    ],
)
def test_a_damaged_or_foreign_model_is_named(tmp_path, content, cause):
    path = tmp_path / "m.safetensors"
    path.write_bytes(content(read_model(MODEL)[0]))
    with pytest.raises(InputError, match=cause) as refusal:
        load_player(path)
    assert str(path) in str(refusal.value)
