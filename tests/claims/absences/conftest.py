import pytest

from tests.support.floor import TUE


@pytest.fixture
def marias(staffed_floor):
    """It is 4:30 on Tuesday morning, and Maria is due at 7."""
    staffed_floor.set_clock(staffed_floor.at(TUE, "04:30"))
    return staffed_floor.shift(staffed_floor.maria, TUE)
