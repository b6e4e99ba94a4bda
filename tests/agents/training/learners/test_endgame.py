import numpy as np
import pytest

from crib_agents import Policy, exploit, train
from crib_agents.players.endgame.pegging import PEGGING_SHAPE
from crib_agents.players.shipped import SHIPPED, coach
from crib_agents.solver.hands import hands_of
from crib_agents.training.config.loading import find_config, load_config
from crib_agents.training.learners.endgame.pegging import fit_pegging, sums_of
from crib_env import Game
from helpers import first_legal, weights

pytestmark = pytest.mark.usefixtures("crib")

SMALL = {"endgame.deals": 64, "round_steps": 128, "validations": 0, "evaluation_games": 4}
SMALL |= {"validation_opponents": "greedy", "endgame.pegging_rounds": 2}


def test_the_config_champion_v4_is_the_recipe_of_that_model():
    folder = SHIPPED["champion-v4"]
    assert load_config(find_config("champion-v4")) == load_config(folder / "config.yaml")
    assert sum(path.stat().st_size for path in folder.iterdir()) < 15e6


def test_a_run_that_is_stopped_ends_as_one_that_never_was(crib):
    class Stop(Exception):
        pass

    def stop(now):
        if now.steps in stops:
            stops.remove(now.steps)
            raise Stop

    stops = [256, 512]  # Between the two rounds of the table, and between the two searched ones.
    whole = train("champion-v4", SMALL | {"steps": 640})
    with pytest.raises(Stop):
        train("champion-v4", SMALL | {"steps": 640}, out="parts", progress=stop)
    with pytest.raises(Stop):
        train(resume="parts", progress=stop)
    half = weights("parts")
    crib("train", "--resume", "parts")
    assert weights("parts") == weights(whole) != half
    assert whole.result["trained_against"] == ["self"]


@pytest.mark.parametrize(("searched", "part"), [(0, "pegging"), (1, "discard")])
def test_a_closing_round_changes_one_part(searched, part):
    settings = {"steps": 128, "endgame.start": "champion-v4", "endgame.searched_rounds": searched}
    run = train("champion-v4", SMALL | settings)
    before, after = coach().model.weights, run.player.model.weights
    changed = {name.split(".")[0] for name in before if (before[name] != after[name]).any()}
    assert changed == {part}


def test_the_response_learns_what_its_opponent_keeps():
    settings = SMALL | {"steps": 4_096, "round_steps": 4_096, "endgame.watched_share": 1}
    settings |= {"endgame.learning_rate": 0.004, "endgame.pegging_rounds": 0}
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


def test_the_table_of_pegging_finds_the_hand_and_the_need_that_the_network_misjudged():
    rng, start = np.random.default_rng(0), np.full(PEGGING_SHAPE, 0.1, np.float32)
    hands, needs = 100 * rng.integers(10, size=(100_000, 6)), rng.integers(8, size=(100_000, 1))
    places = np.ravel_multi_index((0, hands, needs, 7, 0), PEGGING_SHAPE)
    luck = rng.uniform(-0.2, 0.2, needs.shape)
    chances = 0.5 + luck + 0.05 * (hands == 300) * (needs == 2)
    table, sums = start, 0
    for rows in np.split(np.arange(len(places)), 2):
        sums = sums + sums_of(table, places[rows], np.full((len(rows), 6), -0.1), chances[rows])
        table = fit_pegging(start, sums)
    tried = table[0, :1_000:100, :, 7, 0]
    expected = np.zeros(tried.shape)
    expected[3, 2] = 0.2  # The log-odds of 55%.
    assert tried - 0.1 == pytest.approx(expected, abs=0.04)
    assert np.array_equal(table[1], start[1])

    # A hand that was never tried takes after those that share its ranks.
    shared = np.isin(hands_of(4, 13), hands_of(4, 13)[300]).sum(axis=1)
    assert table[0, shared == 3, 2, 7, 0].mean() > table[0, shared == 0, 2, 7, 0].mean() + 0.01


def test_a_run_of_one_round_trains_every_network():
    run = train("champion-v4", SMALL | {"steps": 128, "opponents": "Self"})
    assert "train/play_loss" in (run.path / "metrics.csv").read_text()


def test_a_searched_round_takes_batches_of_one_deal():
    settings = {"endgame.deals": 1, "steps": 4, "round_steps": 4, "endgame.start": "champion-v4"}
    assert train("champion-v4", SMALL | settings).result["steps"] == 4


def test_a_short_run_that_is_extended_has_no_round_that_was_not_asked_for(crib):
    settings = SMALL | {"endgame.start": "champion-v4", "round_steps": 256, "steps": 128}
    settings |= {"endgame.pegging_rounds": 0, "endgame.searched_rounds": 0}
    run = train("champion-v4", settings)
    crib("train", "--resume", run.path, "steps=1024")
    assert "searched_loss" not in (run.path / "metrics.csv").read_text()
    assert (run.path / "metrics.csv").read_text().count("\n") == 6
