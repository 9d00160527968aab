from claims.roster.models.drafts import DraftShift, DraftShiftQuerySet, DraftStep
from claims.roster.models.shifts import (
    LONGEST_SHIFT,
    Adjustment,
    Listing,
    Shift,
    ShiftQuerySet,
    busy_until,
    period,
    shift_hours,
    state_of,
)
from claims.roster.models.signups import Pick, SignUp, Spots
from claims.roster.models.time_off import DaysOff, DaysOffQuerySet, Leave, Wished
from claims.roster.models.uploads import Answer, Upload

__all__ = [
    "LONGEST_SHIFT",
    "Adjustment",
    "Answer",
    "DaysOff",
    "DaysOffQuerySet",
    "DraftShift",
    "DraftShiftQuerySet",
    "DraftStep",
    "Leave",
    "Listing",
    "Pick",
    "Shift",
    "ShiftQuerySet",
    "SignUp",
    "Spots",
    "Upload",
    "Wished",
    "busy_until",
    "period",
    "shift_hours",
    "state_of",
]
