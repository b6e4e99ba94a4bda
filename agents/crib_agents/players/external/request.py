"""A view as a request of the bot protocol. Error messages give a position in this form too."""

import json

from crib_env.view import View


def write_request(view: View) -> str:
    history = [{"mine": mine, "card": card} for mine, card in view.history]
    request = vars(view) | {"history": history}
    if view.scoring is None:  # A bot from before scorings may refuse a key that it does not know.
        del request["scoring"]
    return json.dumps(request)
