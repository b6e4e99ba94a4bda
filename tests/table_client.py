"""The table's routes, called as the page calls them."""

from pathlib import Path

from fastapi.testclient import TestClient

from crib_agents.table.history import History
from crib_agents.table.host import Host
from crib_agents.table.opponents import Opponents
from crib_agents.table.routes import make_app
from crib_agents.table.sitting import Setup
from helpers import first_move


class Table(TestClient):
    def __init__(self, named="greedy", token=None, insist=False):
        opponents = Opponents(named, Path("runs"))
        self.host = Host(opponents, History(Path("home")))
        app = make_app(self.host, Setup(opponent=opponents.first), insist, token)
        super().__init__(app, base_url="http://127.0.0.1:8121")

    def start(self, opponent="greedy", **setup):
        after = self.get("/api/table").json()["latest"]
        return self.post(
            "/api/games", json={"after": after, "setup": {"opponent": opponent, **setup}}
        )

    def move(self, game, move=None):
        asked = {"step": game["step"], "move": move or first_move(game)}
        return self.post(f"/api/games/{game['id']}/move", json=asked)

    def finish(self, game):
        while game["phase"] != "over":
            game = self.move(game).json()
        return game

    def then(self, game, action):
        return self.post(f"/api/games/{game['id']}/{action}", json={})

    def read(self, path):
        answer = self.get(f"/api/{path}")
        assert answer.status_code == 200, answer.text
        return answer.json()
