"""Reading a file that a person may have saved."""

import json
from pathlib import Path

from charset_normalizer import from_bytes

from crib_env.errors import InputError

# Among all code pages, one accent is too little to go by: "René" would be read as "Renť".
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is too large: the limit is {limit:,} bytes.")
    return content


def read_text(path: Path, limit: int) -> str:
    """Read a file of at most `limit` bytes, in UTF-8 or UTF-16."""
    content = read_bytes(path, limit)
    try:
        return content.decode(json.detect_encoding(content))  # It knows the byte-order marks.
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def decode_text(content: bytes) -> str:
    """Return the text of a file in UTF-8, UTF-16 or the "ANSI" of Western Windows."""
    best = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, enable_fallback=False).best()
    if best is None:
        raise InputError("This is not text. Save it as plain text, in UTF-8.")
    return str(best)
