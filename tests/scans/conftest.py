import pytest

from tests.scans.collection import Scanned


@pytest.fixture(scope="session")
def scanned(server):
    """A finished scan that tests share, so must leave as they found it."""
    return Scanned.start(server.admin).done()


@pytest.fixture
def own_scan(scanned):
    return Scanned.start(scanned.admin, scanned.dataset_id).done()
