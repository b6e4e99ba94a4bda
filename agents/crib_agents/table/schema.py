"""The tables of table.sqlite, as the steps from each version to the next."""

_VERSION_1 = """
CREATE TABLE games (
    id INTEGER PRIMARY KEY, opponent TEXT NOT NULL, step INTEGER NOT NULL, saved TEXT NOT NULL,
    counts TEXT
)
"""
# Version 1 told no player the scoring, and gave a single game one that meant nothing.
# Its `champion` was champion-v2.
_VERSION_2 = [
    """
    UPDATE games SET saved = json_set(saved, '$.scoring_told', json('false'))
    WHERE json_valid(saved)
    """,
    """
    UPDATE games SET saved = json_set(saved, '$.setup.scoring', NULL)
    WHERE json_valid(saved) AND json_extract(saved, '$.setup.match_to') = 0
    AND json_extract(saved, '$.setup.scoring') = 'casual'
    """,
    """
    UPDATE games SET opponent = 'champion-v2', saved = json_set(saved, '$.champion', 'champion-v2')
    WHERE opponent = 'champion' AND json_valid(saved)
    """,
]
# `summary` and `marks` follow from `saved`, and are worked out when they are first needed.
# `taken_up` orders the games by when each was last begun or resumed.
_VERSION_3 = [
    "ALTER TABLE games RENAME COLUMN counts TO summary",
    "ALTER TABLE games ADD COLUMN marks TEXT",
    "ALTER TABLE games ADD COLUMN begun TEXT",
    "ALTER TABLE games ADD COLUMN taken_up INTEGER",
    "ALTER TABLE games ADD COLUMN damaged INTEGER NOT NULL DEFAULT 0",
    "UPDATE games SET summary = NULL, taken_up = id",
    # A later game of a match belongs to the last one before it that began at no match points.
    """
    UPDATE games SET saved = json_set(saved, '$.match', (
        SELECT max(id) FROM games AS first
        WHERE first.id < games.id AND first.opponent = games.opponent AND json_valid(first.saved)
        AND json_extract(first.saved, '$.setup') = json_extract(games.saved, '$.setup')
        AND json_extract(first.saved, '$.match_points') = '[0,0]'
    ))
    WHERE json_valid(saved) AND json_extract(saved, '$.setup.match_to') > 0
    AND json_extract(saved, '$.match_points') != '[0,0]'
    """,
    "CREATE TABLE hints (game INTEGER NOT NULL, move INTEGER NOT NULL, PRIMARY KEY (game, move))",
    """
    CREATE TABLE puzzles (
        id INTEGER PRIMARY KEY, game INTEGER NOT NULL, move INTEGER NOT NULL, cost REAL NOT NULL,
        misses INTEGER NOT NULL DEFAULT 0, solved INTEGER NOT NULL DEFAULT 0, UNIQUE (game, move)
    )
    """,
]
# A game holds the scoring that its players were told, in place of whether they were.
_VERSION_4 = [
    """
    UPDATE games SET saved = json_set(json_remove(saved, '$.scoring_told'), '$.scoring', iif(
        json_type(saved, '$.scoring_told') = 'false', NULL, json_extract(saved, '$.setup.scoring')
    ))
    WHERE json_valid(saved)
    """
]
# `coach` is who gave a game's marks and chose its puzzles. A game from `elsewhere` has a record in
# `saved`. A puzzle names its phase and the move that was made, so that a list needs no replay.
_VERSION_5 = [
    "ALTER TABLE games ADD COLUMN coach TEXT",
    "ALTER TABLE games ADD COLUMN elsewhere INTEGER NOT NULL DEFAULT 0",
    "UPDATE games SET coach = iif(marks IS NULL, NULL, 'champion-v3')",
    # Marks now leave out hinted moves, and a miscount is now a puzzle.
    """
    UPDATE games SET marks = NULL, coach = NULL WHERE id IN (SELECT game FROM hints)
    OR iif(json_valid(saved), json_extract(saved, '$.setup.muggins'), 0)
    """,
    # The levels now have versions too, and those played so far were made from champion-v3.
    """
    UPDATE games SET opponent = opponent || '-v3',
    saved = json_set(saved, '$.champion', opponent || '-v3')
    WHERE opponent IN ('novice', 'regular', 'expert', 'champion') AND json_valid(saved)
    """,
    """
    UPDATE games SET saved = json_set(
        json_remove(saved, '$.champion'), '$.version', json_extract(saved, '$.champion')
    )
    WHERE json_valid(saved)
    """,
    "ALTER TABLE puzzles ADD COLUMN phase TEXT",
    "ALTER TABLE puzzles ADD COLUMN made TEXT",
    """
    UPDATE puzzles SET made = (
        SELECT json_extract(saved, '$.moves[' || move || ']') FROM games
        WHERE games.id = game AND json_valid(saved)
    )
    """,
    "UPDATE puzzles SET phase = iif(instr(made, ' '), 'discard', 'peg')",
]
MIGRATIONS = [[_VERSION_1], _VERSION_2, _VERSION_3, _VERSION_4, _VERSION_5]
