"""Users' text on a terminal."""


def printable(text: str) -> str:
    """A cell's control characters must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
