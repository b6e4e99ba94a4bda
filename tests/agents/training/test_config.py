import pytest

from crib_agents.training.config import PPOConfig
from crib_agents.training.config_file import dump_config, find_config, load_config, shipped_configs
from crib_env.errors import InputError

CLEAN = "steps: 1000000\nobservation: cards\nppo:\n  learning_rate: 0.001\n"


@pytest.fixture
def load(tmp_path):
    def load(content, *overrides):
        path = tmp_path / "mön config.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(path, overrides)

    return load


@pytest.mark.parametrize("name", shipped_configs())
def test_a_shipped_config_loads_and_is_written_back_whole(load, name):
    config = load_config(find_config(name.upper()))
    assert load(dump_config(config)) == config


def test_the_defaults_are_quick():
    assert load_config(find_config("quick")) == PPOConfig()


def test_self_play_configs_meet_no_baseline():
    for name in ("ppo-selfplay", "selfplay", "champion"):
        assert load_config(find_config(name)).opponents == {"self": 1}


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("0.001", "1e-3").replace("1000000", "1_000_000"),
        CLEAN.replace("1000000", "1e6").replace("cards", "Cards"),
    ],
)
def test_a_config_is_read_as_people_save_it(load, content):
    assert load(content) == load(CLEAN)


def test_overrides_reach_into_sections(load):
    config = load(CLEAN, "ppo.policy_layers=[8, 8]", "seed=010", "opponents.runs/a.safetensors=2")
    assert (config.ppo.policy_layers, config.ppo.learning_rate, config.seed) == ([8, 8], 0.001, 10)
    assert config.opponents == {"heuristic": 3, "self": 1, "runs/a.safetensors": 2}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("ppo:\n  learning_rte: 1", 'key "learning_rte" under "ppo". Did you mean "learning_rate"'),
        ("learning_rate: 1", 'written "ppo.learning_rate"'),
        ("steps: many", '"steps" should be a valid integer'),
        ("seed: true", '"seed"'),
        ("steps: 1.5", '"steps"'),
        ("ppo: 3", "section"),
        ("seed: 1\nseed: 2", '"seed" is repeated on line 2'),
        ("opponents: {self: 0}", "at least one weight"),
        ("reward: win\nepisode: deal", "One deal has no winner"),
        ("algorithm: dqn", "dqn"),
        ("version: 2", "format version 2"),
        ("seed: [1", "not valid YAML"),
        ("seed:1", "space after the colon"),
        ("a: &a [1]\nb: *a", "alias"),
        pytest.param("[" * 5000, "nested", id="deep"),
        pytest.param("#" * 100_000, "too large", id="large"),
        (b"seed: \xff", "UTF-8"),
    ],
)
def test_a_mistake_in_a_config_is_named(load, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content)


def test_a_mistake_on_the_command_line_is_named(crib):
    assert (
        'command line: unknown key "sead". Did you mean "seed"' in crib("train", "sead=1").refusal
    )
    assert 'Did you mean "quick"' in crib("train", "quik").refusal
    assert "key=value" in crib("train", "quick", "seed").refusal
