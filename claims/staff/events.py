"""These are the kinds of event in the history. Each has its sentence in sentences.py."""

from enum import StrEnum, auto


class Kind(StrEnum):
    """The values are stored, so none may change."""

    # These events move hours.
    ASSIGNED = auto()
    CALLED_BACK = auto()
    CALLED_IN = auto()  # from being on call
    CANCELLED = auto()
    CLAIMED = auto()
    FLOATED_IN = auto()
    FLOATED_OUT = auto()
    FLOAT_OFF = auto()  # on the unit that the nurse was floated to
    FLOATED_BACK = auto()
    KIND_CHANGED = auto()  # because an orientation began or ended
    ON_CALL_REPLACED = auto()  # by work in the same hours
    REJOINED = auto()
    REMOVED = auto()  # by the nurse who had typed the shift in
    REPUBLISHED = auto()
    RETIMED = auto()
    ROLE_CORRECTED = auto()
    RESTORED = auto()  # to how the hours stood before a change that was undone
    SENT_HOME = auto()
    SHIFT_ADDED = auto()
    TRADED = auto()
    TRADE_RECORDED = auto()
    UNDONE = auto()
    VACATED = auto()

    # These events change the state of a posting, a request or a trade.
    APPROVED = auto()
    DENIED = auto()
    EXPIRED = auto()
    INCENTIVE = auto()
    LAPSED = auto()
    NOTE_EDITED = auto()
    PENDING = auto()
    POSTED = auto()
    RETRACTED = auto()
    TRADE_OFF = auto()
    TRADE_PROPOSED = auto()
    WIDENED = auto()
    WITHDRAWN = auto()

    # These events are what a nurse said about coming in. Coworkers do not see them.
    CALLED_OFF = auto()
    CALL_OFF_WITHDRAWN = auto()
    RUNNING_LATE = auto()

    # These events are about the schedule, time off and related records.
    CHANGE_UNDONE = auto()
    DAYS_OFF_APPROVED = auto()
    DAYS_OFF_ASKED = auto()
    DAYS_OFF_DECLINED = auto()
    DAYS_OFF_WITHDRAWN = auto()
    ENTERED = auto()
    UNENTERED = auto()
    LEAVE = auto()
    LEAVE_REMOVED = auto()
    MADE_CHARGE = auto()
    NEED_ADJUSTED = auto()
    ROSTER_IMPORTED = auto()
    SHIFT_REQUIRES = "shift_needs"
    SIGNUP_CANCELED = auto()
    SIGNUP_CLOSING = auto()  # It was closed, or given another closing time.
    SIGNUP_GROUPS = auto()
    SIGNUP_OPENED = auto()

    # These events are about people.
    GRANTED = auto()
    INVITED = auto()
    LET_BACK_IN = auto()
    LINK_ISSUED = auto()
    LOCKED_OUT = auto()
    MEMBER_ADDED = auto()
    MEMBER_CHANGED = auto()
    MEMBER_LEFT = auto()
    MEMBER_RETURNED = auto()
    ORIENTATION_SET = auto()
    OVERTIME_PLAN = auto()
    PEOPLE_MERGED = auto()
    QUALIFIED = auto()
    RECOVERY_CODE = auto()
    UNQUALIFIED = auto()
    TEXT_FOLLOWED_UP = auto()
    TEXT_READ = auto()
    TEXT_RESENT = auto()

    # These events are about the unit.
    COPIED = auto()
    MESSAGE_REMINDED = auto()
    MESSAGE_SENT = auto()
    MESSAGE_WITHDRAWN = auto()
    NEED_REMOVED = auto()
    NEEDS_CHANGED = auto()
    ROLE_CHANGED = auto()
    RULES_CHANGED = auto()
    UNIT_ADDED = auto()
    UNIT_CHANGED = auto()

    # Only the first release wrote these, as a second event for a move's other shift.
    SPLIT = auto()
    TRADED_BACK = auto()
    # Only the second release wrote this, when being on call was not yet a shift.
    STANDBY_ENDED = auto()


def kind_choices() -> list[tuple[str, str]]:
    return [(kind, kind) for kind in Kind]


ABOUT_ARRIVING = {Kind.CALLED_OFF, Kind.CALL_OFF_WITHDRAWN, Kind.RUNNING_LATE}
# Each of these events changes a shift's holder, hours, role or kind.
CHANGES_A_SHIFT = {
    *(Kind.ASSIGNED, Kind.CALLED_BACK, Kind.CANCELLED, Kind.CLAIMED, Kind.FLOATED_BACK),
    *(Kind.FLOATED_IN, Kind.FLOATED_OUT, Kind.FLOAT_OFF, Kind.REJOINED, Kind.REMOVED),
    *(Kind.REPUBLISHED, Kind.RESTORED, Kind.RETIMED, Kind.ROLE_CORRECTED, Kind.SENT_HOME),
    *(Kind.TRADED, Kind.TRADE_RECORDED, Kind.UNDONE, Kind.VACATED),
    *(Kind.CALLED_IN, Kind.KIND_CHANGED, Kind.ON_CALL_REPLACED),
}
