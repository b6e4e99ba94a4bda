"""The table's routes, called as the page calls them."""

from pathlib import Path

from fastapi.testclient import TestClient

from crib_agents.table.game import Setup
from crib_agents.table.history import History
from crib_agents.table.opponents import Opponents
from crib_agents.table.server.routes import make_app
from crib_agents.table.session import Session
from helpers import first_move


class Table(TestClient):
    def __init__(self, named="greedy", token=None, insist=False, home="home"):
        opponents = Opponents(named, Path("runs"))
        self.session = Session(opponents, History(Path(home)))
        app = make_app(self.session, Setup(opponent=opponents.first), insist, token)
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


def key_paths(reply, path):
    """Like "table.game.events.kind", for every key at any depth."""
    if isinstance(reply, list):
        return {found for each in reply for found in key_paths(each, path)}
    if isinstance(reply, dict):
        return {found for key, each in reply.items() for found in key_paths(each, f"{path}.{key}")}
    return {path}


def first_routes_keys(table):
    """Calls each route of release 0.1.0, in a home that holds its sample games."""
    calls = [("table", table.get("/api/table")), ("statistics", table.get("/api/statistics"))]
    record = {"record": table.get("/api/games/1/record").text}
    calls += [("review", table.get("/api/games/1/review"))]
    calls += [("upload", table.post("/api/review", json=record))]
    calls += [("new", table.start(target=45, muggins=True, scoring="acc"))]
    while (game := calls[-1][1].json())["phase"] != "over":
        if game["phase"] != "show":
            calls += [("hint", table.get(f"/api/games/{game['id']}/hint"))]
        calls += [("move", table.move(game))]
    calls += [("again", again := table.then(game, "again"))]
    calls += [("next", table.then(table.finish(again.json()), "next"))]
    assert [name for name, answer in calls if answer.status_code != 200] == []
    return {path for name, answer in calls for path in key_paths(answer.json(), name)}
