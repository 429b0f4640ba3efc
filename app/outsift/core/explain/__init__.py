"""Verdicts and kinds in words, worked out from samples of rows. NumPy only, since pages call it."""
