"""A line of a record, without its comment and without what an editor added."""

import re
import unicodedata

_SIGNS = str.maketrans("\u2010\u2012\u2013\u2014\u2212\u2019", "-----'", "\u200b\u200e\u200f\ufeff")


def plain(text: str) -> str:
    """Undo what an editor does to spaces, dashes and apostrophes."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).split())


def without_comment(text: str) -> str:
    """Return what a line says, less its comment and any bullet or rule around it."""
    text = re.sub(r"(?i)^\W{0,9}(deal|hand|round) ?#(?=\d)", r"\1 ", text)
    text = plain(re.split(r"#|(?:^|\s)//", text, maxsplit=1)[0])
    text = text.replace("**", "").lstrip("-=*_~>•· ").rstrip("=_~ ")
    if text.startswith("|"):  # A row of a table.
        text = text.strip("| ").replace(" |", ":", 1)
    return re.sub(r"^\d\d?[.)] ", "", text)
