"""These texts tell a nurse about a float, low census or a call-in."""

from collections.abc import Sequence

from claims.roster.models import Shift
from claims.roster.parts import remaining_hours
from claims.staff.changes import Change
from claims.staff.formats.local_time import Span
from claims.staff.models import Role, Unit
from claims.staff.texting import short
from claims.swaps.texts import News, when

FLOAT_OFF = "float off"


def floated(
    home: Change, shift: Shift, to: Unit, role: Role, *, kept: Sequence[Shift], incentive: str
) -> News:
    says = (
        f"{short(home.by.name)} floated you to {short(to.name)} for {when(home.unit, shift)} "
        f"({short(role.name)}). Report there.{incentive}"
    )
    if ahead := [when(home.unit, piece) for piece in kept if piece.ends_at > home.now]:
        says += f" You still work {' and '.join(ahead)} on {short(home.unit.name)}."
    return News(shift.holder, shift, "floated", says, also=kept)


def float_ended(home: Change, to_unit: str, shift: Shift, hours: Span) -> News:
    """Name all of the remaining shift, or the nurse might come in for only the floated part."""
    ahead = remaining_hours(shift, home.now) if home.now < shift.ends_at else shift
    says = (
        f"Your float to {short(to_unit)} is canceled. You work {when(home.unit, ahead)} here on "
        f"{short(home.unit.name)}."
    )
    return News(shift.holder, shift, FLOAT_OFF, says, hours=hours, also=[shift])


def sent_home(change: Change, shift: Shift, *, on_call: bool, incentive: str) -> News:
    says = f"Low census. {short(change.by.name)} took you off {when(change.unit, shift)}."
    says += (
        " You are on call, so keep your phone nearby."
        if on_call
        else " You are not working that shift."
    )
    return News(shift.holder, shift, "sent home", says + incentive)


def called_in(
    change: Change, shift: Shift, hours: Sequence[Span], *, incentive: str, again: bool = False
) -> News:
    worked = " and ".join(when(change.unit, span) for span in hours)
    says = f"{short(change.by.name)} called you {'back ' * again}in. You work {worked}.{incentive}"
    whole = Span(hours[0].starts_at, hours[-1].ends_at)
    return News(shift.holder, shift, "called back" if again else "called in", says, hours=whole)
