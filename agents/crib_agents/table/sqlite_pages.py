"""Reads rows straight from the pages of an SQLite file, as https://sqlite.org/fileformat.html says.

SQLite reaches a row only from the file's first page and the root of its table, so one bad page can
hide them all. Its own recovery is in its shell, which Python does not have.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress

Value = int | float | str | bytes | None

_MAGIC = b"SQLite format 3\0"
_USUAL_PAGE = 4096
_LEAF_OF_TABLE = 13
_WIDTHS = {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 7: 8, 8: 0, 9: 0}  # By serial type.


def user_version(content: bytes) -> int | None:
    """Return the version in a file's header, or None if the header is gone."""
    return int.from_bytes(content[60:64]) if content.startswith(_MAGIC) else None


def rows_in(content: bytes) -> Iterator[tuple[int, list[Value]]]:
    """Yield each readable row of any table, after its rowid."""
    stated = int.from_bytes(content[16:18]) if content.startswith(_MAGIC) else 0
    size = stated if stated >= 512 else _USUAL_PAGE
    pages = [content[start : start + size] for start in range(0, len(content), size)]
    for page in pages[1:]:  # The first holds only the schema.
        cells = int.from_bytes(page[3:5]) if page[0] == _LEAF_OF_TABLE else 0
        for pointer in range(8, min(8 + 2 * cells, len(page)), 2):
            with suppress(LookupError, ValueError, struct.error):
                length, at = _varint(page, int.from_bytes(page[pointer : pointer + 2]))
                rowid, at = _varint(page, at)
                if length < len(content) and rowid < 2**63:
                    yield rowid, _values(_payload(page[at:], length, pages))


def _payload(cell: bytes, length: int, pages: list[bytes]) -> bytes:
    """Return a row's bytes. A long row goes on in a chain of other pages."""
    size, local = len(pages[0]), length
    if length > size - 35:
        least = (size - 12) * 32 // 255 - 23
        local = least + (length - least) % (size - 4)
        local = local if local <= size - 35 else least
    payload, link = cell[:local], cell[local : local + 4]
    while len(payload) < length:
        if not (number := int.from_bytes(link)) or len(page := pages[number - 1]) < size:
            raise ValueError("The chain is broken.")
        payload, link = payload + page[4:], page[:4]
    return payload[:length]


def _values(payload: bytes) -> list[Value]:
    start, at = _varint(payload, 0)
    values, end = list[Value](), start
    while at < start:
        kind, at = _varint(payload, at)
        width = (kind - 12) // 2 if kind >= 12 else _WIDTHS[kind]
        values.append(_value(kind, payload[end : end + width]))
        end += width
    if end != len(payload):
        raise ValueError("The values do not fill the row.")
    return values


def _value(kind: int, data: bytes) -> Value:
    if kind >= 12:
        return data.decode(errors="replace") if kind % 2 else data
    if kind == 7:
        return float(struct.unpack(">d", data)[0])
    return {0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(data, signed=True))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Return the number at a place, and the place after it."""
    number = 0
    for place in range(at, at + 8):
        number = number << 7 | data[place] & 127
        if data[place] < 128:
            return number, place + 1
    return number << 8 | data[at + 8], at + 9
