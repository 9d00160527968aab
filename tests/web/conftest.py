import pytest

from claims.staff.models import Access
from tests.support.scheduler import Scheduler
from tests.support.sitemap import addresses


@pytest.fixture
def site(floor):
    return addresses(floor)


@pytest.fixture
def pat(floor):
    return Scheduler(floor, floor.pat)


@pytest.fixture
def sam(floor):
    return Scheduler(floor, floor.hire("Sam Reyes", role="Manager", access=Access.SCHEDULER))
