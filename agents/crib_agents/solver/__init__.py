"""The play as a tree: Discounted CFR and best responses. It knows no player, only tables.

Read `hands`, `tree`, `passes` and `cfr`, in that order. Of the rest:

- `build` builds the tree, `endings` scores its leaves, and `deal` weighs the hands at its root.
- `equilibrium` runs CFR to a tolerance, and `pruning` makes a solution small enough to ship.
- `tabulate` makes a table from a player's answers, and `response` finds the best response to one.
- `strategy` looks up a table during a game, and `simd` speeds up one loop of `passes`.
"""
