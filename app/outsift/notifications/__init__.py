"""Signed webhooks that say when a session needs someone, and when work has finished or failed."""
