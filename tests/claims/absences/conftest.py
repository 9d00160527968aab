import pytest

from claims.swaps.absences.call_offs import call_off
from tests.support.floor import TUE


@pytest.fixture
def marias(staffed_floor):
    """It is 4:30 on Tuesday morning, and Maria is due at 7."""
    staffed_floor.set_clock(staffed_floor.at(TUE, "04:30"))
    return staffed_floor.shift(staffed_floor.maria, TUE)


@pytest.fixture
def waiting(floor, marias):
    request = call_off(by=floor.maria, shift=marias)
    floor.clear_texts()
    return request
