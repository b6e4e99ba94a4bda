import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crib_agents.training import Task
from crib_agents.training.config.loading import (
    dump_config,
    find_config,
    load_config,
    shipped_configs,
)
from crib_agents.training.config.overrides import as_word, as_words
from crib_agents.training.config.plain_yaml import dump_yaml, parse_yaml
from crib_agents.training.config.schema import PPOConfig
from crib_env import Rules
from crib_env.errors import InputError
from helpers import ROOT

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


def test_the_config_champion_is_the_newest_champions():
    assert find_config("champion") == find_config("champion-v4")


def test_the_defaults_are_quick():
    assert load_config(find_config("quick")) == PPOConfig()


def test_self_play_configs_meet_no_baseline():
    for name in ("ppo-selfplay", "selfplay", "champion-v2", "champion"):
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


@pytest.mark.parametrize(("word", "meant"), [("yes", True), ("On", True), ("no", False)])
def test_a_switch_may_be_a_word(load, word, meant):
    assert load(f"rules:\n  stinkhole: {word}").rules.stinkhole is meant


@pytest.mark.parametrize("name", ["007", "2026-01-31", "2026-13-45", "1e-3", "20260131_1200", "no"])
def test_a_run_may_have_a_name_that_looks_like_no_text(load, name):
    assert load(f"opponents:\n  {name}: 1").opponents == {name: 1}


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
        ("seed: !!int ''", "line 1 has a tag"),
        ("%YAML 1.1\n---\nseed: 010", "YAML 1.2"),
        ("ppo:\n  <<: {epochs: 2}", 'unknown key "<<"'),
        ("opponents: {7: 1, '7': 2}", "repeated"),
        ('device: "\\UFFFFFFFF"', "not YAML"),
        pytest.param("seed: 0x" + "f" * 5000, '"seed" should be a valid integer', id="long"),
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
    assert 'In sead=1: unknown key "sead". Did you mean "seed"' in crib("train", "sead=1").refusal
    assert 'Did you mean "quick"' in crib("train", "quik").refusal
    assert "key=value" in crib("train", "quick", "seed").refusal


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("reward=win ppo.envs=512", "for them to end"),
        ("ppo.envs=41 ppo.n_steps=25", "minibatch of one"),
        ("ppo.envs=1000000", "at most 4,194,304"),
        ("observation=card", "'features', 'choices' or a name like py:"),
        ("threads=1e10", "threads"),
        ("ppo.policy_layers=[1e12]", "policy_layers"),
    ],
)
def test_settings_that_cannot_learn_are_refused(crib, settings, cause):
    assert cause in crib("train", "smoke", *settings.split()).refusal


@pytest.mark.parametrize("text", ["opponents: [heuristic, self]", "seed: 1"])
def test_adding_an_opponent_keeps_the_others(tmp_path, text):
    (path := tmp_path / "mine.yaml").write_text(text)
    assert list(load_config(path, ["opponents.greedy=1"]).opponents) == [
        "heuristic",
        "self",
        "greedy",
    ]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("lr=1", 'In lr=1: unknown key "lr". It is written "ppo.learning_rate".'),
        ("ppo.ent_coef=1", 'It is written "ppo.entropy"'),
        ("learning_rat=1", 'Did you mean "ppo.learning_rate"'),
        ("ppo={envs: many}", "In 'ppo={envs: many}': \"ppo.envs\""),
        ("ppo.batch_size=2047", "In ppo.batch_size=2047: "),
        ("foo.bar=1", 'In foo.bar=1: unknown key "foo"'),
    ],
)
def test_a_mistake_is_blamed_on_its_own_argument(crib, word, message):
    assert message in crib("train", "smoke", "seed=1", word).refusal


def test_a_mistake_in_the_file_is_not_blamed_on_an_argument(load):
    with pytest.raises(InputError, match=r"config\.yaml: "):
        load("ppo:\n  envs: many", "ppo.epochs=1")


@given(
    st.sampled_from(["1e3", "010", "no", "null", "", "~", "1_0", ".5", " a", "a: b"]) | st.text()
)
def test_any_text_in_a_setting_comes_back_as_it_was(text):
    settings = {"opponents": {text: 1e-5}, "start": text, "seed": int(1e50)}
    assert parse_yaml(dump_yaml(settings)) == settings
    assert parse_yaml(as_word("start", text).removeprefix("start=")) == text


def test_settings_from_python_mean_what_the_words_do(load):
    given = {
        "ppo": {"entropy": np.float64(1e-5), "policy_layers": (8, np.int64(8))},
        "rules": Rules(61),
        "opponents": {Path("runs/a"): 2},
    }
    words = (
        "ppo.entropy=1e-5",
        "ppo.policy_layers=[8,8]",
        "rules.target=61",
        "opponents={runs/a: 2}",
    )
    assert load(CLEAN, *as_words(given)) == load(CLEAN, *words)
    with pytest.raises(InputError, match="name it as py:file"):
        as_words({"reward": print})


def test_another_algorithm_drops_the_section_of_the_first(load):
    assert load("ppo:\n  envs: 8", "algorithm=value").algorithm == "value"


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", " \u200b"])
def test_an_unseen_space_is_read_as_meant(tmp_path, space):
    (path := tmp_path / "a.yaml").write_text(
        "seed:_3\nppo:\n__envs:_8_\n".replace("_", space), "utf-8"
    )
    assert load_config(path) == load_config(None, ["seed=3", "ppo.envs=8"])


@pytest.mark.parametrize("lines", ["  envs: 8\n\tepochs: 1", "\tenvs: 8\n  epochs: 1"])
def test_a_tab_among_spaces_is_named_unless_it_lines_up(tmp_path, lines):
    (path := tmp_path / "a.yaml").write_text(f"ppo:\n{lines}\n")
    with pytest.raises(InputError, match=r"line [23] is indented with a tab"):
        load_config(path)
    path.write_text(f"ppo:\n{lines.replace('  ', '    ')}\nrules:\n  target: 61\n")
    assert load_config(path).ppo.epochs == 1


@pytest.mark.parametrize(
    "key", ["steps", "round_steps", "snapshots", "evaluation_games", "ppo.epochs"]
)
def test_a_count_past_the_limit_is_named(crib, key):
    assert f'"{key}" should be less than or equal to' in crib("train", f"{key}=1e20").refusal


def test_the_manual_names_each_option_that_a_task_gives_an_environment():
    [row] = re.findall(
        r"^\| `task.env_options` \|.*", (ROOT / "docs/learners.md").read_text("utf-8"), re.M
    )
    assert set(re.findall(r"`(\w+)[`=]", row)) == Task(settings=None).env_options.keys()
