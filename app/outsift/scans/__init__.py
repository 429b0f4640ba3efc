"""Scans of a collection: running one, viewing and reviewing its findings, and having annotators verify them."""
