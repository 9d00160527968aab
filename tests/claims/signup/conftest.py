import pytest

from tests.support.signups import Period


@pytest.fixture
def period(floor):
    return Period(floor)
