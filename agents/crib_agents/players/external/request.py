"""A view as a request of the bot protocol. Error messages give a position in this form too."""

import json

from crib_env.view import View


def write_request(view: View) -> str:
    history = [{"mine": mine, "card": card} for mine, card in view.history]
    return json.dumps(vars(view) | {"history": history})
