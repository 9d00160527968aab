import pytest

from claims.staff.models import Access
from tests.support.scheduler import Scheduler


@pytest.fixture
def pat(floor):
    return Scheduler(floor, floor.pat)


@pytest.fixture
def sam(floor):
    return Scheduler(floor, floor.hire("Sam Reyes", role="Manager", access=Access.SCHEDULER))
