import numpy as np
import pytest

from crib_agents import Policy, exploit, train
from crib_agents.players.shipped import SHIPPED, coach
from crib_agents.training.config.loading import find_config, load_config
from crib_agents.training.learners.endgame_pegging import Tried, fit_pegging
from crib_env import Game
from helpers import first_legal, weights

pytestmark = pytest.mark.usefixtures("crib")

SMALL = {"endgame.deals": 64, "round_steps": 128, "validations": 0, "evaluation_games": 4}
SMALL |= {"validation_opponents": "greedy"}


def test_the_config_champion_v4_is_the_recipe_of_that_model():
    folder = SHIPPED["champion-v4"]
    assert load_config(find_config("champion-v4")) == load_config(folder / "config.yaml")
    assert sum(path.stat().st_size for path in folder.iterdir()) < 15e6


def test_a_run_that_is_stopped_ends_as_one_that_never_was(crib):
    class Stop(Exception):
        pass

    def stop(now):
        if now.steps == 128:
            raise Stop

    whole = train("champion-v4", SMALL | {"steps": 384})
    with pytest.raises(Stop):
        train("champion-v4", SMALL | {"steps": 384}, out="parts", progress=stop)
    half = weights("parts")
    crib("train", "--resume", "parts")
    assert weights("parts") == weights(whole) != half
    assert whole.result["trained_against"] == ["self"]


def test_a_searched_round_changes_only_the_discard():
    run = train("champion-v4", SMALL | {"steps": 128, "endgame.start": "champion-v4"})
    before, after = coach().model.weights, run.player.model.weights
    changed = {name.split(".")[0] for name in before if (before[name] != after[name]).any()}
    assert changed == {"discard", "pegging"}


def test_the_response_learns_what_its_opponent_keeps():
    settings = SMALL | {"steps": 4_096, "round_steps": 4_096, "endgame.watched_share": 1}
    settings |= {"endgame.learning_rate": 0.004}
    throws_low = Policy(first_legal)
    found = exploit(throws_low, settings, games=40, only="endgame", scores="110-110")
    assert (found.method, found.match.scores, found.trials) == ("endgame", "110-110*", {})
    game = Game(1, dealer=1, scores=(112, 118))
    game.step(0), game.step(0)
    hands = found.response.opponent_hands(game.view(0))
    before = coach().opponent_hands(game.view(0))
    aces = [sum(hand.probability for hand in each if "A" in hand.ranks) for each in (hands, before)]
    assert aces[0] < 0.7 * aces[1]


def test_it_starts_only_from_its_own_kind_and_has_one_opponent(crib):
    assert "such as champion-v4" in crib("train", "champion-v4", "endgame.start=zero").refusal
    assert "against itself" in crib("train", "champion-v4", "opponents=[greedy]").refusal
    assert "one opponent" in crib("train", "champion-v4", "opponents=[self, greedy]").refusal


@pytest.mark.parametrize("part", range(3))
def test_each_part_of_the_table_of_pegging_finds_what_the_network_misjudged(part):
    rng = np.random.default_rng(0)
    entries = rng.integers(10, size=(40_000, 6, 3))
    luck = rng.uniform(-0.2, 0.2, (len(entries), 1))
    chances = 0.5 + luck + 0.05 * (entries[..., part] == 3)
    tried = Tried(entries + 10 * np.arange(3), np.zeros(chances.shape), chances)
    table = fit_pegging(np.zeros(30, np.float32), [tried]).reshape(3, 10)
    expected = np.zeros((3, 10))
    expected[part, 3] = 0.2  # The log-odds of 55%.
    assert table - table[:, :1] == pytest.approx(expected, abs=0.01)


def test_a_run_of_one_round_trains_every_network():
    run = train("champion-v4", SMALL | {"steps": 128, "opponents": "Self"})
    assert "train/play_loss" in (run.path / "metrics.csv").read_text()


def test_a_searched_round_takes_batches_of_one_deal():
    settings = {"endgame.deals": 1, "steps": 4, "round_steps": 4, "endgame.start": "champion-v4"}
    assert train("champion-v4", SMALL | settings).result["steps"] == 4
