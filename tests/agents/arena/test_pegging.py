import csv
from pathlib import Path

import numpy as np
import pytest

from crib_agents import InputError, Policy, compare, evaluate, load_player, tournament
from crib_agents.arena.evaluate import Match
from crib_agents.arena.play import Conditions
from crib_agents.parallel.executor import Executor

HIGHEST = Policy(lambda _, masks: (masks * np.arange(28)).argmax(axis=1), "cards")
UNIFORM = Policy(lambda _, masks: np.zeros(masks.shape), "cards", output="logits")


class Suited:
    """Plays its highest card, and names it in its highest suit."""

    discard = list

    def play(self, view):
        return view.legal[-1]


@pytest.mark.parametrize(
    ("player", "ranks", "exact"),
    [
        (UNIFORM, "456T", -0.986063),
        (HIGHEST, "456T", -2.588600),
        (UNIFORM, "all", -1.031357),
        (HIGHEST, "all", -1.184239),
    ],
)
def test_pones_exact_value_in_self_play_lies_in_the_interval(player, ranks, exact):
    result = evaluate(player, player, 40_000, ranks=ranks)
    low, high = result.intervals["margin_as_pone"]
    assert low < exact < high < low + 0.2
    assert result.mean_margin == pytest.approx(
        (result.margin_as_pone + result.margin_as_dealer) / 2
    )


def test_swapped_seats_cancel_the_cards_and_a_named_suit_changes_nothing():
    result = evaluate(Suited(), HIGHEST, 200, episode="pegging", ranks="456T")
    assert result.mean_margin == 0 < result.plus_minus < 0.05
    assert result.margin_as_dealer == -result.margin_as_pone > 0


def test_the_interval_covers_the_true_margin():
    results = [
        evaluate("random", "random", 100, seed, ranks="456T", workers=1) for seed in range(200)
    ]
    assert 180 <= sum(abs(each.mean_margin) < each.plus_minus for each in results) <= 198


def test_the_command_gives_one_result_for_any_number_of_workers(crib):
    words = "eval", "heuristic", "random", "--games", 5000, "--ranks", "T654"
    one = crib(*words, "--workers", 1, "--json", "--csv", "deals.csv").json
    assert one == evaluate("heuristic", "random", 5000, ranks="456T", workers=3).to_dict()
    assert (one["ranks"], one["games"]) == ("456T", 5000) and one["intervals"]["mean_margin"][0] > 0
    rows = list(csv.DictReader(Path("deals.csv").read_text().splitlines()))
    margins = [int(row["a_score"]) - int(row["b_score"]) for row in rows]
    assert np.mean(margins) == pytest.approx(one["mean_margin"]) and "winner" not in rows[0]
    assert f"heuristic netted {one['mean_margin']:+.3f} points a deal" in crib(*words).out
    assert "all ranks" in crib("eval", "greedy", "random", "--episode", "pegging").out


def test_validation_has_deals_of_its_own():
    players = load_player("heuristic"), load_player("greedy")
    with Executor(1, None) as executor:
        seen, unseen = (
            Match(players, Conditions(stream=stream, ranks="456T")).play(500, executor)
            for stream in ("validation", "evaluation")
        )
    assert seen != unseen == evaluate(*players, 500, ranks="456T")


def test_a_comparison_is_the_difference_of_two_matches(crib):
    both = compare("heuristic", "greedy", "random", 2000, ranks="456T")
    a, b = (evaluate(name, "random", 2000, ranks="456T") for name in ("heuristic", "greedy"))
    assert both.matches == {"a": a, "b": b} and "net points a deal less greedy's" in repr(both)
    assert both.difference == pytest.approx(a.mean_margin - b.mean_margin)
    words = "heuristic", "greedy", "--against", "random", "--games", 2000, "--ranks", "456T"
    assert crib("compare", *words, "--json").json == both.to_dict()


def test_a_tournament_ranks_by_net_points_and_keeps_its_games_apart(crib):
    words = "tournament", "random", "greedy", "--games", 400, "--out", "saved"
    assert crib(*words).status == 0
    first = crib(*words, "--ranks", "456T")
    assert "Reusing" not in first.err and "Net points against" in first.out
    event = tournament(["random", "greedy"], 400, ranks="456T", out="saved")
    assert event.reused == 1200 and event == tournament(["random", "greedy"], 400, ranks="456T")
    last, lost = event.standings[-1], [each for each in event.matches if each.a == "random"]
    assert last.name == "random" and len(lost) == 2
    assert last.mean_margin == pytest.approx(np.mean([each.mean_margin for each in lost]))
    best = event.standings[0]
    gap = event.gaps[best.name, "random"]
    assert gap.value == pytest.approx(best.mean_margin - last.mean_margin) and gap.low > 0
    assert "margin_as_pone_low" in Path("saved/matches.csv").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("eval champion-v2 random", "champion-v2 cannot play the pegging game"),
        ("compare random champion-v2", "champion-v2 cannot play the pegging game"),
        ("tournament champion-v2", "champion-v2 cannot play the pegging game"),
        ("eval random random --episode game", 'for the episode "pegging" alone'),
        ("eval random random --episode deal", "episode must be"),
        ("eval random random --target 61", "no board"),
        ("eval random random --sprt-elo 0 5 --records r", "take --sprt-elo and --records,"),
        ("eval random random --report r.html", "take --report,"),
        ("compare random random --adjust", "take --adjust,"),
    ],
)
def test_what_cannot_apply_is_refused(crib, words, cause):
    assert cause in crib(*words.split(), "--ranks", "456T").refusal


def test_empty_ranks_do_not_mean_whole_games():
    with pytest.raises(InputError, match="at least two ranks"):
        evaluate("random", "random", ranks="")
