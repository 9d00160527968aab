import pytest


@pytest.fixture
def admin(floor):
    return floor.browser(floor.supervisor(level="admin"))
