"""A model to take away: its file, and the checking of tables by it. Nothing here needs a database or a server."""
