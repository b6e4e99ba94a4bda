"""Reading a file that a person may have saved."""

import json
from pathlib import Path

from crib_env.errors import InputError


def read_text(path: Path, limit: int) -> str:
    """Read a text file of at most `limit` bytes, as any common editor saves it."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is too large: the limit is {limit:,} bytes.")
    try:
        return content.decode(json.detect_encoding(content))  # It knows the byte-order marks.
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
