"""This module builds the grid's cells in Python, since a template is ten times slower."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from claims.planning.grid.letters import Letters
from claims.planning.grid.sections import Section
from claims.planning.grid.sketch import GridSchedule, GridShift
from claims.records.placement import Part
from claims.rules.commitments import Minimum, Tally
from claims.rules.headcount import Stretch
from claims.rules.kinds import CLASS, FLOOR, ON_CALL, ORIENTATION
from claims.rules.wishes import Half, Wish
from claims.signup.tallies import Standing, Tallies
from claims.staff.formats.local_time import Span, hours
from claims.staff.models import Access, Membership
from claims.staff.viewer import Viewer

WEEKS = 6
WISHES = {Wish.EXTRA: ("avail.", "+"), Wish.CANNOT: ("unavail.", "×")}
KIND_SIGNS: dict[str, str] = {CLASS: "cls", ON_CALL: "call", ORIENTATION: "ori"}
OPEN = 0  # This takes the place of a person's id in the row of open shifts.


@dataclass(frozen=True)
class Row:
    name: str
    cells: SafeString
    is_viewer: bool = False
    tally: SafeString | str = ""


class RowRenderer:
    """Only a scheduler's grid has `tallies`, and only its cells are buttons."""

    def __init__(
        self,
        sketch: GridSchedule,
        viewer: Viewer,
        letters: Letters,
        tallies: Tallies | None,
        focused: str,
    ) -> None:
        self.sketch, self.clock, self.letters = sketch, sketch.clock, letters
        self.tallies, self.focused = tallies, focused
        # The key explains the signs and letters that have been rendered.
        self.signs: dict[str, str] = {}
        self.letters_used: set[str] = set()
        self.viewer_id, self.sees_all = viewer.person.pk, viewer.has(Access.CHARGE, sketch.unit.pk)
        self.can_open = viewer.has(Access.NURSE, sketch.unit.pk)
        today = self.clock.date_of(sketch.now)
        self._words = cache(self._words_for)  # Most shifts have the same hours.
        self._total = cache(self._total_of)
        self._days = [(day, str(day), day >= today) for day in sketch.dates]

    def heading(self, section: Section) -> Row:
        counts = [_count(count, section.can_be_over) for count in section.counts] or [
            "<td></td>"
        ] * 7 * WEEKS
        weeks = ("".join(counts[7 * week : 7 * week + 7]) for week in range(WEEKS))
        return Row(
            section.label, mark_safe("".join(f'{week}<td class="sum"></td>' for week in weeks))
        )

    def open_shifts(self) -> Row:
        return Row("Open shifts", mark_safe("".join(self._cells(OPEN, ""))))

    def person(self, member: Membership, part: Part = Part.DAY) -> Row:
        person_id = member.person_id
        cells = mark_safe("".join(self._cells(person_id, self.letters.usual_for(part))))
        standing = self.tallies.standings[person_id] if self.tallies else None
        tally = _tally(standing) if standing and member.takes_shifts else ""
        return Row(member.person.name, cells, person_id == self.viewer_id, tally)

    def _cells(self, person_id: int, usual: str) -> Iterator[str]:
        sketch = self.sketch
        # Other nurses may not see why a colleague is off, or how many hours they work.
        sees_details = person_id != OPEN and (self.sees_all or person_id == self.viewer_id)
        worked = sketch.weekly_hours(person_id) if sees_details else [timedelta()] * WEEKS
        shows_availability = sees_details and not sketch.wishlists[person_id].is_blank
        may_open = self.sees_all or (self.can_open and person_id in {self.viewer_id, OPEN})
        notes = self._notes(person_id)
        for index, (day, iso_date, is_ahead) in enumerate(self._days):
            is_editable, html = bool(self.tallies) and is_ahead, ""
            grid_shifts = sketch.cells.get((person_id or None, day), ())
            for grid_shift in grid_shifts:
                html += self._stroke(grid_shift, may_open and not is_editable)
            if sees_details and (person_id, day) in sketch.leave:
                is_ours = sketch.leave[person_id, day]
                html += self._mark(
                    *(("time off", "off") if is_ours else ("off, other unit", "off*"))
                )
            elif self.tallies and (person_id, day) in sketch.elsewhere:
                html += self._mark("other unit", "oth")
            elif shows_availability and is_ahead:
                html += self._availability(person_id, day, is_rostered=bool(grid_shifts))
            html += notes.get(day, "")
            if is_editable:
                seen = sketch.cell_state(person_id or None, day) if grid_shifts else ""
                html = self._button(f"{person_id}.{iso_date}", seen, usual, html)
            yield f"<td>{html}</td>"
            if index % 7 == 6:
                yield self._total(worked[index // 7])

    def _notes(self, person_id: int) -> dict[date, str]:
        """Mark the holidays that a person worked last time, and their picks that were moved."""
        if not self.tallies or person_id == OPEN:
            return {}
        notes = {
            day: self._mark("worked it last time", "★", "unprinted last-time")
            for day, people in self.tallies.worked_last_time.items()
            if person_id in people
        }
        for pick in self.tallies.standings[person_id].moved_picks:
            day = self.clock.date_of(pick.starts_at)
            notes[day] = self._mark("pick moved", "→", "unprinted cannot") + notes.get(day, "")
        return notes

    def _availability(self, person_id: int, day: date, *, is_rostered: bool) -> str:
        """Render a person's availability or pending time off for a day.

        These marks are never printed, since a printed schedule hangs where colleagues see it.
        """
        if day in self.sketch.wishlists[person_id].asked_off:
            return self._mark("asked off", "off?", "unprinted")
        return "".join(
            self._mark(f"{words} {half}", sign + half[0], f"unprinted {wish}")
            if half != Half.BOTH
            else self._mark(words, sign, f"unprinted {wish}")
            for wish, half in self.sketch.wishlists[person_id].on(day).stated
            if wish == Wish.CANNOT or not is_rostered
            for words, sign in [WISHES[wish]]
        )

    def _mark(self, words: str, sign: str, classes: str = "") -> str:
        """Render a note in a cell. A wide grid has room only for its sign."""
        self.signs.setdefault(sign, words)
        return f'<i class="{classes}" title="{words}" data-sign="{sign}"><span>{words}</span></i>'

    def _button(self, at: str, seen: str, usual: str, html: str) -> str:
        extra = " autofocus" * (at == self.focused) + ' aria-label="Add"' * (not html)
        return f'<button name="cell" value="{at}.{seen}.{usual}"{extra}>{html}</button>'

    def _stroke(self, grid_shift: GridShift, is_linked: bool) -> str:
        duty, row = grid_shift.duty, grid_shift.draft_shift
        tone, title, words = self._words(duty.starts_at, duty.ends_at, duty.workday, duty.kind)
        if duty.holder_id is None:
            tone, words = "bad", f'<span class="role">{escape(duty.role)} </span>{words}'
        elif duty.is_posted:
            tone, words = f"{tone} posted", f'{words}<span class="sr-only"> posted</span>'
        if is_linked and not row:
            return f'<a class="{tone}" title="{title}" href="/shifts/{duty.pk}/">{words}</a>'
        if row and self.tallies and not grid_shift.is_struck:
            if reason := self.tallies.reasons.get(row.added_by_id):
                tone, title = f"{tone} proposed", f"{title}. {escape(reason)}"
                words += '<span class="sr-only"> proposed</span>'
            elif row.pk in self.tallies.picked:
                tone, words = f"{tone} picked", f'{words}<span class="sr-only"> picked</span>'
        tag = "del" if grid_shift.is_struck else "ins" if row else "b"
        return f'<{tag} class="{tone}" title="{title}">{words}</{tag}>'

    def _words_for(
        self, start: datetime, end: datetime, workday: date | None, kind: str
    ) -> tuple[str, str, str]:
        """Return a shift's tone, its hours in full, and its HTML. A wide grid hides the `small`."""
        clock = self.clock
        is_next_day = bool(workday and workday < clock.date_of(start))
        starts = f"{clock.weekday(start)} " * is_next_day + clock.time(start)
        ends = f"–{clock.time(end)}" + f" {kind}" * (kind != FLOOR)
        letter = "" if is_next_day else self.letters.of(Span(start, end), kind)
        self.letters_used.add(letter)
        html = (
            f"{letter}<small> {starts}{ends}</small>"
            if letter
            else f"<span>{starts}</span><small>{ends}</small>"
        )
        if not letter and kind != FLOOR:
            self.signs.setdefault(KIND_SIGNS[kind], kind)
            html += f'<span class="kind" aria-hidden="true">{KIND_SIGNS[kind]}</span>'
        tone = "night" if is_next_day or clock.is_night(Span(start, end)) else "good"
        return tone if kind == FLOOR else "other", starts + ends, html

    def _total_of(self, worked: timedelta) -> str:
        is_over = worked > timedelta(hours=self.sketch.policy.overtime_after_hours)
        words = hours(worked).removesuffix(" h") if worked else ""
        if is_over:
            return f'<td class="sum caution">{words}<small>OT</small></td>'
        return f'<td class="sum">{words}</td>'


def _count(count: Stretch | None, can_be_over: bool) -> str:
    if not count:
        return "<td>–</td> "
    figures = f"{count.scheduled}/{count.needed}"
    if count.short:
        return f'<td class="bad">{figures}<small>short</small></td> '
    if count.spare and can_be_over:
        return f'<td class="caution">{figures}<small>over</small></td> '
    return f"<td>{figures}</td> "


def _tally(standing: Standing) -> SafeString:
    def figure(tally: Tally, what: str) -> str:
        words = f"{tally.done}/{tally.due} {what}" if tally.due else f"{tally.done} {what}"
        return f"<em>{words}</em>" if tally.owed else f"<span>{words}</span>"

    progress = standing.progress
    parts = [
        figure(progress.shifts, progress.shifts.noun),
        figure(progress.minimums[Minimum.WEEKEND], "wknd"),
    ]
    if standing.times_moved:
        parts.append(f"<span>{standing.times_moved} moved</span>")
    return mark_safe(" ".join(parts))
