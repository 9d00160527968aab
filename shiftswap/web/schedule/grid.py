"""The grid shows who works when, with a row for each person and six weeks of columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache

from django.core.paginator import Paginator
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape
from django.utils.http import urlencode
from django.utils.safestring import SafeString, mark_safe

from claims.planning.grid.sketch import WEEK, GridSchedule, GridShift, week_of
from claims.rules.kinds import FLOOR
from claims.rules.wishes import Half, Wish
from claims.staff.formats.local_time import Span, hours
from claims.staff.models import Access, Unit
from claims.staff.viewer import Viewer
from claims.time_off.queries import count_waiting
from shiftswap.web.access import SignedIn, for_unit
from shiftswap.web.live import live
from shiftswap.web.shift_fields import parse_iso_date

WEEKS, PEOPLE_SHOWN = 6, 75
WISHES = {Wish.EXTRA: "avail.", Wish.CANNOT: "unavail."}
OPEN = 0  # This takes the place of a person's id in the row of open shifts.
OFF_ELSEWHERE = '<i title="Unavailable: time off on another unit">off, other unit</i>'


@dataclass(frozen=True)
class Row:
    name: str
    role: str
    is_viewer: bool
    cells: SafeString


@for_unit(Access.NURSE, or_viewing=True)
@live
def schedule(request: SignedIn, unit: Unit) -> TemplateResponse:
    viewer, now, first = request.viewer, timezone.now(), first_day(request, unit)
    can_edit = viewer.has(Access.SCHEDULER, unit.pk)
    sketch = GridSchedule(unit, viewer.person if can_edit else None, now, first, 7 * WEEKS)
    members = unit.memberships.values_list("person", "person__name", "role__name", "left_at")
    with_shifts = {person_id for person_id, _ in sketch.cells}
    people = [
        (person_id, name, role)
        for person_id, name, role, left_at in members.order_by("role", "person__name")
        if person_id in with_shifts or not left_at
    ]
    people.sort(key=lambda entry: entry[0] != viewer.person.pk or entry[0] not in with_shifts)
    shown = Paginator(people, PEOPLE_SHOWN).get_page(request.GET.get("page"))
    vacancies = [(OPEN, "Open shifts", "")] if can_edit or None in with_shifts else []
    renderer = _RowRenderer(sketch, viewer, can_edit, request.GET.get("at", ""))
    page = {
        "unit": unit,
        "units": viewer.viewable_units.values(),
        "can_edit": can_edit,
        "first": first,
        "earlier": first - WEEK,
        "later": first + WEEK,
        "today": unit.clock.date_of(now),
        "weeks": _in_weeks(sketch.dates),
        "cover": [(label, _in_weeks(counts)) for label, counts in sketch.coverage.count_rows],
        "rows": [renderer.row(*entry) for entry in [*vacancies, *shown]],
        "shown": shown,
        "is_empty": not sketch.shifts,
        "asking_off": count_waiting(unit) if can_edit else 0,
        "changes": len(sketch.draft_shifts),
        "is_overtaken": bool(sketch.overtaken),
    }
    return TemplateResponse(request, "schedule/grid.html", page)


def first_day(request: HttpRequest, unit: Unit) -> date:
    day = parse_iso_date(request.GET.get("from", "")) or unit.clock.date_of(timezone.now())
    return week_of(unit, day)


def grid_url(request: HttpRequest, unit: Unit) -> str:
    """Return the URL of the grid page that the user came from, focused on any cell they opened."""
    place = {name: request.GET.get(name, "") for name in ("at", "page") if name in request.GET}
    query = urlencode({"from": str(first_day(request, unit)), **place})
    return f"{reverse('schedule', args=[unit.pk])}?{query}"


def _in_weeks(days: Sequence[object]) -> list[Sequence[object]]:
    return [days[start : start + 7] for start in range(0, len(days), 7)]


class _RowRenderer:
    """This class builds the cells in Python: a template is ten times slower for so many cells."""

    def __init__(self, sketch: GridSchedule, viewer: Viewer, can_edit: bool, focused: str) -> None:
        self.sketch, self.clock, self.can_edit, self.focused = (
            sketch,
            sketch.clock,
            can_edit,
            focused,
        )
        self.viewer_id, self.sees_all = viewer.person.pk, viewer.has(Access.CHARGE, sketch.unit.pk)
        self.can_open = viewer.has(Access.NURSE, sketch.unit.pk)
        self.today = self.clock.date_of(sketch.now)
        self._times = cache(self._times_of)  # Most shifts have the same hours.
        self._total = cache(self._total_of)
        self._days = [(day, str(day), day >= self.today) for day in sketch.dates]

    def row(self, person_id: int, name: str, role: str) -> Row:
        cells = mark_safe("".join(self._cells(person_id)))
        return Row(name, role, person_id == self.viewer_id, cells)

    def _cells(self, person_id: int) -> Iterator[str]:
        sketch = self.sketch
        # Other nurses may not see why a colleague is off, or how many hours they work.
        sees_details = person_id != OPEN and (self.sees_all or person_id == self.viewer_id)
        worked = sketch.weekly_hours(person_id) if sees_details else [timedelta()] * WEEKS
        shows_availability = sees_details and not sketch.wishlists[person_id].is_blank
        may_open = self.sees_all or (self.can_open and person_id in {self.viewer_id, OPEN})
        for index, (day, iso_date, is_ahead) in enumerate(self._days):
            is_editable, html = self.can_edit and is_ahead, ""
            grid_shifts = sketch.cells.get((person_id or None, day), ())
            for grid_shift in grid_shifts:
                html += self._stroke(grid_shift, may_open and not is_editable)
            if sees_details and (person_id, day) in sketch.leave:
                html += "<i>time off</i>" if sketch.leave[person_id, day] else OFF_ELSEWHERE
            elif self.can_edit and (person_id, day) in sketch.elsewhere:
                html += "<i>other unit</i>"
            elif shows_availability and is_ahead:
                html += self._availability(person_id, day, is_rostered=bool(grid_shifts))
            yield f"<td>{self._button(person_id, iso_date, html) if is_editable else html}</td>"
            if index % 7 == 6:
                yield self._total(worked[index // 7])

    def _availability(self, person_id: int, day: date, *, is_rostered: bool) -> str:
        """Render a person's availability or pending time off for a day.

        These marks are never printed, since a printed schedule hangs where colleagues see it.
        """
        if day in self.sketch.wishlists[person_id].asked_off:
            return '<i class="unprinted">asked off</i>'
        return "".join(
            f'<i class="unprinted {wish}">{WISHES[wish]}{f" {half}" * (half != Half.BOTH)}</i>'
            for wish, half in self.sketch.wishlists[person_id].on(day).stated
            if wish == Wish.CANNOT or not is_rostered
        )

    def _button(self, person_id: int, iso_date: str, html: str) -> str:
        at = f"{person_id}.{iso_date}"
        extra = " autofocus" * (at == self.focused) + ' aria-label="Add"' * (not html)
        return f'<button name="at" value="{at}"{extra}>{html}</button>'

    def _stroke(self, grid_shift: GridShift, is_linked: bool) -> str:
        duty = grid_shift.duty
        tone, words = self._times(duty.starts_at, duty.ends_at)
        if duty.workday and duty.workday < (starts_on := self.clock.date_of(duty.starts_at)):
            tone, words = "night", f"{starts_on:%a} {words}"
        if duty.kind != FLOOR:
            tone, words = "other", f"{words}<small> {duty.kind}</small>"
        if duty.holder_id is None:
            tone, words = "bad", f"{escape(duty.role)} {words}"
        elif duty.is_posted:
            tone, words = f"{tone} posted", f'{words}<span class="sr-only"> posted</span>'
        if is_linked and not grid_shift.draft_shift:
            return f'<a class="{tone}" href="/shifts/{duty.pk}/">{words}</a>'
        tag = "del" if grid_shift.is_struck else "ins" if grid_shift.draft_shift else "b"
        return f'<{tag} class="{tone}">{words}</{tag}>'

    def _times_of(self, start: datetime, end: datetime) -> tuple[str, str]:
        tone = "night" if self.clock.is_night(Span(start, end)) else "good"
        return tone, f"{self.clock.time(start)}–{self.clock.time(end)}"

    def _total_of(self, worked: timedelta) -> str:
        is_over = worked > timedelta(hours=self.sketch.policy.overtime_after_hours)
        words = hours(worked).removesuffix(" h") if worked else ""
        if is_over:
            return f'<td class="sum caution">{words}<small>OT</small></td>'
        return f'<td class="sum">{words}</td>'
