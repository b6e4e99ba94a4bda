"""Pictures of one seat's view. They are given a `View`, so they cannot show a hidden card."""

from crib_env.engine.rows import Array
from crib_env.render.text import render_text
from crib_env.view import View

RENDER_MODES = ("ansi", "human", "rgb_array")


def render(view: View, mode: str | None) -> str | Array | None:
    """Return text for `ansi`, or uint8[height, width, 3] for `rgb_array`. `human` prints it."""
    if mode == "rgb_array":
        from crib_env.render.pixels import render_pixels  # Pillow is slow to import.

        return render_pixels(view)
    if mode == "human":
        print(render_text(view), end="\n\n")
    return render_text(view) if mode == "ansi" else None
