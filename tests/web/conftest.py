import pytest

from tests.support.sitemap import addresses


@pytest.fixture
def site(floor):
    return addresses(floor)
