"""Outsift finds the records that don't belong."""
