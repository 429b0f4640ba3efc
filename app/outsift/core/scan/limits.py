"""How large a collection may be. The web process checks this too, before it queues a scan."""

from outsift.core.scan.result import ScanError

MAX_DOCUMENTS = 250_000
MAX_FOLDERS = 1000
MAX_DOCUMENTS_TIMES_FOLDERS = 40_000_000


def refuse_if_too_large(documents: int, folders: int = 1) -> None:
    if documents > MAX_DOCUMENTS:
        raise ScanError(
            f"A scan takes at most {MAX_DOCUMENTS:,} documents, and there are {documents:,}. Scan in parts."
        )
    most = min(MAX_FOLDERS, MAX_DOCUMENTS_TIMES_FOLDERS // max(documents, 1))
    if folders > most:
        raise ScanError(
            f"A scan of {documents:,} documents takes at most {most:,} folders, and there are {folders:,}. "
            "Check that the folder column is the right one, or scan in parts."
        )
