"""The first page that someone sees after signing in."""
