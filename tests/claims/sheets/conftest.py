import pytest


@pytest.fixture
def read(floor):
    """Publishes a file on an empty floor, and returns the roster."""

    def publish(content, **answers):
        floor.publish(content, **answers)
        return floor.roster()

    return publish
