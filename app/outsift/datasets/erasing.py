"""The job that follows the deleting of a dataset: its upload and rows leave the database, and then the disk."""

from outsift.datasets.clearing import clear_away
from outsift.storage import space


def run(dataset_id: int) -> None:
    clear_away(dataset_id)
    space.give_back()


def fail(dataset_id: int, message: str) -> None:
    """Nobody is left to tell, and the rows must go all the same."""
    run(dataset_id)
