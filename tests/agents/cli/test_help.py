import shlex

import pytest
import typer

from crib_agents.cli import app
from crib_agents.training.config.loading import shipped_configs

COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_no_type_for_a_switch_and_an_example_that_the_command_takes(crib, name):
    shown = " ".join(crib(name, "--help").out.split())
    assert "bool" not in shown.lower()
    assert shown.endswith(example := COMMANDS[name].epilog)
    assert example.startswith(f"Example: crib {name} ")
    assert any(COMMANDS[name].make_context(name, shlex.split(example)[3:]).params.values())


def test_the_first_help_lists_the_commands_and_the_version_flag(crib):
    shown = crib("--help").out
    assert set(shown.split()) >= {"--version", *COMMANDS}
    assert "bool" not in shown.lower()


def test_the_help_for_training_describes_each_config(crib):
    shown = " ".join(crib("train", "--help").out.split())
    assert "- smoke: A few seconds" in shown
    for name, path in shipped_configs().items():
        assert path.read_text().startswith("# ")
        assert f"- {name}: " in shown
