import pytest

from tests.support.receiver import Receiver


@pytest.fixture
def receiver():
    started = Receiver()
    yield started
    started.close()
