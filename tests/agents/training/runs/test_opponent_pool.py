from crib_agents.players.model_file import read_model
from crib_agents.training.config.inputs import Inputs
from crib_agents.training.config.loading import find_config, load_config
from crib_agents.training.runs.opponent_pool import OpponentPool
from helpers import DATA


def test_opponents_share_the_games_by_weight():
    opponents = OpponentPool(
        load_config(find_config("quick"), ["opponents={greedy: 3, self: 1}"]), Inputs()
    )
    for _ in range(9):
        opponents.remember(read_model(DATA / "run-v1" / "model.safetensors")[0])
    seating = [(player.name, games) for player, games in opponents.mix(seed=0).seating(64)]
    assert seating == [("greedy", 48)] + [("self", 4)] * 4
