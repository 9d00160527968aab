"""The grid shows who works when, with a row for each person and six weeks of columns."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from claims.planning.grid.letters import Letters
from claims.planning.grid.publishing import draft_rows
from claims.planning.grid.sections import Section, sections_of
from claims.planning.grid.sketch import WEEK, GridSchedule, week_of
from claims.planning.grid.undoing import last_step_of
from claims.roster.models import SignUp
from claims.rules.holidays import holidays_between
from claims.signup.proposals import proposals_in
from claims.signup.tallies import Tallies
from claims.staff.models import Access, Membership, Person, Unit
from claims.staff.viewer import Viewer
from claims.time_off.queries import count_waiting
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.live import live_with_picks
from shiftswap.web.schedule.rows import WEEKS, Row, RowRenderer
from shiftswap.web.shift_fields import parse_iso_date

PEOPLE_SHOWN = 75


class Group(NamedTuple):
    heading: Row | None
    rows: list[Row]


@for_unit(Access.NURSE, or_viewing=True)
@live_with_picks
def schedule(request: SignedIn, unit: Unit) -> TemplateResponse:
    viewer, now, first = request.viewer, timezone.now(), first_day(request, unit)
    can_edit = viewer.has(Access.SCHEDULER, unit.pk)
    sketch = GridSchedule(
        unit, unit.draft_shifts.all() if can_edit else None, now, first, 7 * WEEKS
    )
    own, sections = _sections_for(request.viewer, sketch)
    in_order = [member for section in sections for member in section.members]
    shown = Paginator(in_order, PEOPLE_SHOWN).get_page(request.GET.get("page"))
    tallies = Tallies.on_dates(unit, list(shown), first, sketch.dates[-1]) if can_edit else None
    letters = Letters(unit, now)
    renderer = RowRenderer(sketch, viewer, letters, tallies, request.GET.get("at", ""))
    groups = list(_groups(renderer, own, sections, set(shown)))
    holidays = holidays_between(unit.holidays, first, sketch.dates[-1])
    page = {
        "unit": unit,
        "units": viewer.viewable_units.values(),
        "can_edit": can_edit,
        "first": first,
        "earlier": first - WEEK,
        "later": first + WEEK,
        "much_earlier": first - WEEKS * WEEK,
        "much_later": first + WEEKS * WEEK,
        "today": unit.clock.date_of(now),
        "weeks": _in_weeks([(day, holidays.get(day, "")) for day in sketch.dates]),
        "holidays": holidays,
        "letters": [
            letter for letter in letters.choices if can_edit or letter.text in renderer.letters_used
        ],
        "signs": sorted(renderer.signs.items()),
        "groups": groups,
        "shown": shown,
        "is_empty": not sketch.shifts,
    }
    if tallies:
        page |= _draft_context(unit, viewer.person, now) | {
            "tallies": tallies,
            "is_overtaken": bool(sketch.overtaken),
            "tool": request.GET.get("letter", ""),
        }
    return TemplateResponse(request, "schedule/grid.html", page)


def _sections_for(viewer: Viewer, sketch: GridSchedule) -> tuple[list[Membership], list[Section]]:
    """Return the viewer's own row and the rest. A scheduler's stays under its count."""
    with_shifts = {person_id for person_id, _ in sketch.cells}
    everyone = sketch.unit.memberships.with_details().order_by("person__name", "pk")
    members = [
        member for member in everyone if member.person_id in with_shifts or not member.left_at
    ]
    first_ids = set() if sketch.has_draft else with_shifts & {viewer.person.pk}
    own = [member for member in members if member.person_id in first_ids]
    return own, sections_of(sketch, (member for member in members if member not in own))


def _groups(
    renderer: RowRenderer, own: list[Membership], sections: list[Section], on_page: set[Membership]
) -> Iterator[Group]:
    sketch = renderer.sketch
    has_open_row = sketch.has_draft or any(person_id is None for person_id, _ in sketch.cells)
    if top := [renderer.open_shifts()] * has_open_row + list(map(renderer.person, own)):
        yield Group(None, top)
    for section in sections:
        shown = [member for member in section.members if member in on_page]
        if shown or not section.members:
            yield Group(
                renderer.heading(section),
                [renderer.person(member, section.part) for member in shown],
            )


def _draft_context(unit: Unit, scheduler: Person, now: datetime) -> dict[str, Any]:
    def with_status(signup: SignUp) -> tuple[SignUp, bool, int]:
        is_open = signup.is_open(now)
        return signup, is_open, 0 if is_open else proposals_in(signup, now).count()

    return {
        "asking_off": count_waiting(unit),
        "changes": draft_rows(unit, now).standing().count(),
        "signups": list(map(with_status, unit.signups.unpublished(unit.clock.date_of(now)))),
        "last_step": last_step_of(scheduler, unit),
    }


def first_day(request: HttpRequest, unit: Unit) -> date:
    day = parse_iso_date(request.GET.get("from", "")) or unit.clock.date_of(timezone.now())
    return week_of(unit, day)


def grid_url(request: HttpRequest, unit: Unit, **more: str) -> str:
    """Return the URL of the grid page that the user came from, focused on any cell they opened."""
    return f"{reverse('schedule', args=[unit.pk])}?{grid_query(request, unit, **more)}"


def grid_query(request: HttpRequest, unit: Unit, **more: str) -> str:
    kept = {name: request.GET.get(name, "") for name in ("at", "page", "letter")} | more
    place = {name: value for name, value in kept.items() if value}
    return urlencode({"from": str(first_day(request, unit)), **place})


def period_url(signup: SignUp) -> str:
    return f"{reverse('schedule', args=[signup.unit_id])}?from={signup.first}"


def _in_weeks(days: Sequence[object]) -> list[Sequence[object]]:
    return [days[start : start + 7] for start in range(0, len(days), 7)]
