"""Queries, the forms of scores, and the cut that keeps the best of them."""
