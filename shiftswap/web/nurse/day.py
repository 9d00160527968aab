"""The day page shows who is working, which shifts are open, and the nurse's availability."""

from datetime import timedelta
from typing import NamedTuple

from django.template.response import TemplateResponse
from django.utils import timezone

from claims.records.coverage import Coverage
from claims.records.crew_panels import Panel
from claims.records.crews import Duty
from claims.records.nurse.card import State
from claims.records.nurse.cards import cards_for
from claims.records.nurse.coworkers import Coworker, coworkers_on
from claims.records.nurse.month import WEEKS_SHOWN, holidays_of
from claims.records.nurse.own_shifts import own_shifts, shifts_of_viewer
from claims.records.placement import Part
from claims.roster.models import Shift
from claims.roster.wishes import wishlist_of
from claims.rules.kinds import FLOOR, ORIENTATION
from claims.rules.wishes import NO_WISHES, Half, Wish
from claims.signup.nurse_page import picks_on
from claims.staff.models import Unit
from claims.time_off.actions import why_closed
from shiftswap.web.access import SignedIn, signed_in
from shiftswap.web.live import live, shown_ids
from shiftswap.web.shift_fields import date_or_404

DAY = timedelta(days=1)
AVAILABILITY = {Wish.EXTRA: "Available", Wish.CANNOT: "Unavailable"}


class CrewRow(NamedTuple):
    unit: Unit
    part: Part
    panel: Panel


class OwnPiece(NamedTuple):
    shift: Shift
    coworkers: list[Coworker]


@signed_in
@live
def day(request: SignedIn, iso_date: str) -> TemplateResponse:
    viewer, now, shown = request.viewer, timezone.now(), date_or_404(iso_date)
    person, today, on_screen = viewer.person, viewer.today(now), shown_ids(request, "posting")
    clock = viewer.own_units[0].clock
    nearby_shifts = shifts_of_viewer(viewer).during(
        clock.instant(shown - DAY), clock.instant(shown + 2 * DAY)
    )
    shifts = [shift for shift in nearby_shifts if shift.workday == shown]
    coverage = {unit: Coverage(unit, now, shown, days=1) for unit in viewer.own_units}
    cards = [
        card
        for card in cards_for(viewer, now, also=on_screen)
        if not card.viewer_is_giver and (card.date == shown or card.posting.number in on_screen)
    ]
    wishlist, time_off_units = wishlist_of(person, shown, shown), viewer.units_taking_time_off
    wishes = wishlist.on(shown)
    asked_off = (
        person.days_off.waiting(today).touching(shown, shown).filter(unit__in=time_off_units)
    )
    page = {
        "owner": viewer,
        "shown": shown,
        "picks": picks_on(viewer, shown),
        "holiday": holidays_of(viewer, shown, shown).get(shown),
        "earlier": shown - DAY,
        "later": shown + DAY,
        "is_past": shown < today,
        "is_in_first_weeks": today <= shown < today + timedelta(weeks=WEEKS_SHOWN - 1),
        "now": now,
        "shifts": own_shifts(person, shifts, now),
        "from_the_day_before": [
            shift
            for shift in nearby_shifts
            if shift.workday < shown == shift.unit.clock.date_of(shift.starts_at)
        ],
        "pieces": [
            OwnPiece(shift, coworkers_on(shift, _at_work(coverage[shift.unit])))
            for shift in shifts
            if shift.unit in coverage  # A guest sees nothing of a unit but their own shift.
            if shift.kind in {FLOOR, ORIENTATION}
        ],
        "is_leave": person.leave.filter(day=shown).exists(),
        "asked_off": asked_off.first(),
        "can_ask_off": any(not why_closed(unit, today) for unit in time_off_units),
        "wishes": wishes,
        "choices": AVAILABILITY.items(),
        "whole_day": wishes.days if wishes.days == wishes.nights else None,
        "halves": [
            (Half.DAYS, "Day shift", wishes.days),
            (Half.NIGHTS, "Night shift", wishes.nights),
        ],
        "wants_extra": Wish.EXTRA in wishes,
        "has_pattern": wishlist.usually_on(shown) != NO_WISHES,
        "is_marked": shown in wishlist.dates,
        "cards": [card for card in cards if card.state != State.BLOCKED],
        "blocked": [card for card in cards if card.state == State.BLOCKED],
        "crews": [
            CrewRow(unit, part, Panel.to_read(crew))
            for unit in viewer.own_units
            for (_, part), crew in coverage[unit].crews.items()
        ],
    }
    return TemplateResponse(request, "nurse/day.html", page)


def _at_work(coverage: Coverage) -> list[Duty]:
    orientees = (duty for duty in coverage.staffing.others if duty.kind == ORIENTATION)
    return [*coverage.duties, *orientees]
