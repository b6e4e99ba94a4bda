"""The play as a tree: Discounted CFR and best responses. It knows no player, only tables.

Read `hands`, `tree`, `passes` and `cfr`, in that order.
"""
