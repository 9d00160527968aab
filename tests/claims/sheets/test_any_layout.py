"""A known roster, drawn in many layouts by code that shares nothing with the reader."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random

import pytest

from claims.planning.importing import interview_for, plan_file
from claims.planning.roster_file import RosterFile
from claims.sheets.cells.meanings import read_meaning
from claims.sheets.files.workbook import Sheet
from claims.sheets.layout.model import END, ColumnKind, Holds, RowKind, Shape
from claims.sheets.reading import GIVEN_LAYOUT
from claims.staff.refusals import Code, Refusal
from notifications.database import database_now

ROUNDS = 5 * int(os.environ.get("EXAMPLES", "24"))
NAMES = ["Maria Lopez", "Denise Carter", "Linh Nguyễn", "Grace Kim"]
HOURS = {"D": ("07:00", "19:00"), "N": ("19:00", "07:00")}
GERMAN = ["Mo", "Di", "Mi", "Do", "Fr", "Sa", "So"]
LABELS = [
    str,
    lambda day: f"{day:%a} {day.month}/{day.day}",
    lambda day: f"{day.day} {day:%b %Y}",
    lambda day: str(day.day),
    lambda day: f"{GERMAN[day.weekday()]} {day:%d}",
    lambda day: f"{day:%A}",
    lambda day: GERMAN[day.weekday()],
]
KEYS = [
    [["Key: D = 7a-7p  N = 7p-7a"]],
    [["Day shift (D)", "0700-1900"], ["Night shift (N)", "1900-0700"]],
    [["Legend"], ["D", "Tag", "07:00-19:00"], ["N", "Nacht", "19:00-07:00"]],
    [["D", "7", "19"], ["N", "19", "7"]],
    # Each of these leaves some of the hours unsaid, or has wrong ones in it.
    [["D on weekdays = 7a-7p"], ["N = 7p-7a"]],
    [["D = 8a-8p until Feb 1, then 7a-7p"], ["N = 7p-7a or 8p-8a"]],
    [["D", "14", "16"], ["N", "9", "12"]],
]
NOTES = [["Remarks:"], ["Huddle is 0645-0700 daily"], ["Printed 2/9/2027 10:32"], ["Page 1 of 1"]]


@dataclass
class Drawing:
    """With the true kind of each row and column, as its dates run across."""

    random: Random
    rows: list = field(default_factory=list)
    row_kinds: list = field(default_factory=list)
    column_kinds: list = field(default_factory=list)
    shape: str = "across"
    holds: str = "shifts"
    codes: dict = field(default_factory=dict)
    notes: list = field(default_factory=list)  # written across, under the rest
    has_clutter: bool = False  # numbered totals, a footer, counts of each code, a key or notes

    def add(self, kind, cells):
        self.rows.append([*cells, *[""] * (len(self.column_kinds) - len(cells))])
        self.row_kinds.append(kind)

    def maybe(self, chance=0.4):
        return self.random.random() < chance

    @property
    def sheet(self):
        rows = list(map(list, zip(*self.rows))) if self.shape == "down" else self.rows  # noqa: B905
        return Sheet("", [*rows, *([[], *self.notes] if self.notes else [])])

    @property
    def layout(self):
        rows, columns = ("column", "row") if self.shape == "down" else ("row", "column")
        drawn_rows = self.column_kinds if self.shape == "down" else self.row_kinds
        return {
            **({"layout:end": str(len(drawn_rows) + 1)} if self.notes else {}),
            "layout:shape": self.shape,
            "layout:holds": self.holds,
            **{f"{rows}:{n}": kind for n, kind in enumerate(self.row_kinds, 1)},
            **{f"{columns}:{n}": kind for n, kind in enumerate(self.column_kinds, 1)},
        }


def a_roster(random):
    """Each nurse keeps to days or to nights."""
    first = date(2027, 3, 2) + timedelta(days=random.randrange(40))
    days = [first + timedelta(days=n) for n in range(random.choice([3, 7, 14]))]
    bands = dict(
        zip(random.sample(NAMES, 4), "DN" + "".join(random.choices("DN", k=2)), strict=True)
    )
    roster = {
        (name, day): band
        for name, band in bands.items()
        for day in random.sample(days, random.randint(0 if name in NAMES[2:] else 1, len(days)))
    }
    return days, bands, roster


def written(drawing, name):
    first, last = name.split()
    return f"{last.upper()}, {first}" if drawing.maybe(0.2) else name


def as_a_list(drawing, days, bands, roster):
    is_english = drawing.maybe()
    headings = {"name": "Wer", "date": "Datum", "start": "Von", "end": "Bis", "ignored": "Kosten"}
    drawing.shape, drawing.column_kinds = "list", drawing.random.sample(list(headings), 5)
    drawing.add(
        "headings", [kind if is_english else headings[kind] for kind in drawing.column_kinds]
    )
    for (name, day), band in roster.items():
        values = dict(zip(headings, [name, str(day), *HOURS[band], "12"], strict=True))
        drawing.add("entry", [values[kind] for kind in drawing.column_kinds])


def with_names_in_cells(drawing, days, bands, roster):
    drawing.holds, drawing.column_kinds = "names", ["name", *["day"] * len(days)]
    drawing.add("headings", ["JobRequirements", *map(drawing.random.choice(LABELS), days)])
    for band, post in [("D", "Early RN"), ("N", "Late RN")]:
        drawing.codes[post] = "-".join(HOURS[band])
        crews = [[name for name in NAMES if roster.get((name, day)) == band] for day in days]
        if drawing.maybe():
            drawing.add("entry", [post, *("\n".join(crew) for crew in crews)])
        for place in range(4) if drawing.rows[-1][0] != post else ():
            cells = [written(drawing, crew[place]) if crew[place:] else "" for crew in crews]
            drawing.add("entry", [post, *cells])


def as_a_grid(drawing, days, bands, roster):
    random = drawing.random
    style = random.choice(["times", "codes", "sections", "column", "two cells"])
    lead = [*["ignored"] * drawing.maybe(), "name", *["band"] * (style == "column")]
    width = 2 if style == "two cells" else 1
    totals = random.choice([[], [], ["Hours"], ["1", "2"], ["Total", "1", "2", "3"]])
    label = random.choice(LABELS)
    drawing.column_kinds = [
        *lead,
        *["day", "beside"][:width] * len(days),
        *["ignored"] * len(totals),
    ]
    titles = {"ignored": "#", "name": random.choice(["Name", "Wer", ""]), "band": "Shift"}
    titles["band"] = "Schicht" if drawing.maybe() else "Shift"
    headings = dict(zip("DN", random.choice([["DAYS", "NIGHTS"], ["Tag", "Nacht"]]), strict=True))

    def add(kind, cells, **who):
        drawing.add(kind, [*(who.get(column, "") for column in lead), *cells])

    def cells_of(name, its_days):
        for day in days:
            band = roster.get((name, day)) if day in its_days else None
            said = {"times": ["-".join(HOURS[bands[name]])], "two cells": HOURS[bands[name]]}
            yield from (
                said.get(style, [band if style == "codes" else "X"]) if band else [""] * width
            )

    if drawing.maybe():
        drawing.add("ignored", ["Ward roster"])
    labels = [cell for day in days for cell in [label(day), ""][:width]]
    add("headings", [*labels, *totals], **titles)
    for band, heading in headings.items():
        drawing.codes |= {band: "-".join(HOURS[band]), f"X under {heading}": "-".join(HOURS[band])}
        if style == "sections":
            add("section", [], name=heading)
        for name in [name for name in bands if bands[name] == band]:
            second = random.sample(days, 2) if drawing.maybe(0.15) else []
            who = {"name": written(drawing, name), "band": heading, "ignored": "7"}
            add("entry", [*cells_of(name, set(days) - set(second)), *["36"] * len(totals)], **who)
            if any(cells_of(name, second)):
                add("continues", list(cells_of(name, second)))
    if drawing.maybe():
        counts = [str(random.randrange(3)) for _ in labels]
        add("ignored", counts, name=random.choice(["Total", "Summe", ""]))
    plain_rows = len(drawing.rows)
    if drawing.maybe(0.3):
        add("ignored", labels)
    for code in "DN" if style == "codes" and drawing.maybe() else ():
        add("ignored", [str(random.randrange(5, 20)) for _ in labels], name=code)
    drawing.notes += random.choice(KEYS) if style == "codes" and drawing.maybe(0.8) else []
    drawing.notes += random.sample(NOTES, random.randrange(3))
    drawing.has_clutter = bool("1" in totals or drawing.rows[plain_rows:] or drawing.notes)


def drawn(seed, roster_seed=None):
    drawing = Drawing(Random(seed))
    days, bands, roster = a_roster(drawing.random)
    if roster_seed is not None:
        days, bands, roster = a_roster(Random(roster_seed))
    draw = drawing.random.choices([as_a_list, with_names_in_cells, as_a_grid], [1, 2, 5])[0]
    draw(drawing, days, bands, roster)
    if draw is not as_a_list and drawing.maybe():
        drawing.shape = "down"
    answers = {f"code:{code.casefold()}": hours for code, hours in drawing.codes.items()}
    return drawing, answers | {"start": str(days[0])}, roster


def read(floor, sheet, answers):
    interview = interview_for(floor.unit, answers, on_a_page=True)
    plan = plan_file(floor.unit, [sheet], interview, database_now())
    interview.require_settled()
    bands, local = {hours: band for band, hours in HOURS.items()}, floor.unit.clock.local
    return {
        (plan.people[entry.person_id].person.name, local(entry.starts_at).date()): bands.get(
            (f"{local(entry.starts_at):%R}", f"{local(entry.ends_at):%R}")
        )
        for entry in plan.draft.entries
    }


def asks_where_it_ends(floor, sheet, answers):
    interview = interview_for(floor.unit, answers, on_a_page=True)
    with suppress(Refusal):
        RosterFile([sheet], floor.unit, interview).draft()
    return END in interview.asked


def test_given_its_layout_the_reader_returns_the_roster(floor):
    for seed in range(ROUNDS):
        drawing, answers, roster = drawn(seed)

        assert read(floor, drawing.sheet, answers | drawing.layout) == roster, seed


def test_a_saved_layout_reads_the_same_drawing_of_another_roster(floor):
    """A second line for one nurse is asked about. So, rarely, is clutter, and nothing else is."""
    other_questions = 0
    for seed in range(ROUNDS):
        drawing, answers, _ = drawn(seed)
        interview = interview_for(floor.unit, answers | drawing.layout)
        saved = RosterFile([drawing.sheet], floor.unit, interview).reading.saved
        later, answers, roster = drawn(seed, roster_seed=-seed - 1)
        later.shape = drawing.shape
        answers[GIVEN_LAYOUT] = json.dumps(saved.stored())
        if asks_where_it_ends(floor, later.sheet, answers):
            assert drawing.notes, seed
            answers[END] = later.layout.get(END, "none")
        try:
            found = read(floor, later.sheet, answers)
        except Refusal as refusal:
            lines = str(refusal).splitlines()
            if refusal.code != Code.UNSETTLED or any(
                "=continues" not in line for line in lines[1:]
            ):
                assert drawing.has_clutter or later.has_clutter, (seed, lines)
                other_questions += 1
            continue
        assert found == roster, seed

    assert other_questions < ROUNDS * 0.03


@pytest.mark.parametrize("knows_the_codes", [True, False])
def test_left_to_guess_it_is_right_or_it_asks(floor, knows_the_codes):
    right = 0
    for seed in range(ROUNDS):
        drawing, answers, roster = drawn(seed)
        if not knows_the_codes:  # one answer for the mark, as if it were days everywhere
            answers = {key: one for key, one in answers.items() if " under " not in key}
            answers["code:x"] = "07:00-19:00"
            if "D" not in roster.values():
                continue  # Nobody would give that answer for this sheet.
        try:
            found = read(floor, drawing.sheet, answers)
        except Refusal:
            continue
        assert found == roster, seed
        right += 1

    assert right > ROUNDS / 3


def test_whatever_is_filled_in_from_the_file_is_right(floor):
    filled = 0
    for seed in range(ROUNDS):
        drawing, answers, _ = drawn(seed)
        for pointed in ({}, drawing.layout):
            interview = interview_for(floor.unit, {"start": answers["start"], **pointed})
            with suppress(Refusal):
                plan_file(floor.unit, [drawing.sheet], interview, database_now())
            for question in interview.asked.values():
                if question.kind == "code" and (shown := question.default or question.suggestion):
                    assert read_meaning(shown) == read_meaning(answers[question.key]), seed
                    filled += 1

    assert filled > ROUNDS / 20


def test_a_shift_outside_the_drawn_dates_is_never_removed(floor):
    days = [date(2027, 3, 2) + timedelta(days=n) for n in range(100)]
    floor.publish("\n".join(["name,date,shift", *(f"{NAMES[0]},{day},1p-3p" for day in days)]))
    removals = 0
    for seed in range(ROUNDS):
        drawing, answers, roster = drawn(seed)
        interview = interview_for(floor.unit, answers | {"conflict": "file"})
        try:
            plan = plan_file(floor.unit, [drawing.sheet], interview, database_now())
        except Refusal:
            continue
        touched = {
            floor.unit.clock.date_of(edit.before.starts_at) for edit in plan.edits if edit.before
        }
        drawn_days = [day for _, day in roster]
        assert all(min(drawn_days) <= day <= max(drawn_days) for day in touched), seed
        removals += bool(touched)

    assert removals > ROUNDS / 5


def test_any_correction_shows_the_sheet_and_no_error_page(floor):
    pat = floor.browser(floor.pat)
    for seed in range(ROUNDS // 3):
        drawing, answers, _ = drawn(seed)
        random, sheet = drawing.random, drawing.sheet
        kinds = [*RowKind, *ColumnKind]
        answers |= {"layout:shape": random.choice(list(Shape))} if drawing.maybe(0.7) else {}
        answers |= {"layout:holds": random.choice(list(Holds))} if drawing.maybe() else {}
        for _ in range(random.randrange(12)):
            answers[f"{random.choice(['row', 'column'])}:{random.randint(1, 6)}"] = random.choice(
                kinds
            )
        upload = floor.unit.uploads.create(name="a", sheets=[sheet.stored()], answers=answers)
        url = floor.url(f"roster/{upload.pk}/")

        assert "This is how we read your sheet" in pat.read(f"{url}?at={random.randrange(6)}.2"), (
            seed
        )
        assert pat.get(f"{url}layout.json").status_code == 200
