"""One night on two units, set up both in the product and in the ledger."""

from collections import Counter
from datetime import timedelta
from random import Random
from typing import NamedTuple

from django.contrib.messages import SUCCESS, get_messages

from claims.roster.models import Shift
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.changes import OPERATOR
from claims.staff.units import role_named
from claims.time_off.actions import set_days_off_requests
from tests.ledger.night import ON_CALL, VACANT, Cell, Night
from tests.support.floor import NIGHT, WED, times

HOME, OTHER = "4 West", "5 East"
HOUR = timedelta(hours=1)


class Piece(NamedTuple):
    row: Shift
    shift: int
    holder: str
    hours: range

    @property
    def path(self):
        return f"/shifts/{self.row.pk}/"


class OneNight:
    def __init__(self, floor, seed):
        self.floor, self.random, self.happened = floor, Random(seed), Counter()
        self.starts_at = floor.at(WED, "19:00")
        self.units = {unit.name: unit for unit in (floor.unit, floor.other_unit)}
        self.nurses = {nurse.name: nurse for nurse in (floor.maria, floor.denise, floor.linh)}
        self.phones = {name: floor.browser(nurse) for name, nurse in self.nurses.items()}
        self.manager = floor.browser(floor.supervisor(level="admin"))
        self.amount = 0
        role_named(floor.other_unit, "RN")
        floor.also_works_on(floor.other_unit, floor.linh)
        floor.rules(leave="notice")  # so that few claims wait for approval
        floor.fill(incentives=True, low_census=True)
        set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)
        for unit, need in [
            (floor.unit, Need(2, *times(NIGHT), role="RN")),
            (floor.unit, Need(1, *times(NIGHT), role="CNA")),
            (floor.other_unit, Need(1, *times(NIGHT), role="RN")),
            (floor.other_unit, Need(2, *times("23:00-03:00"), role="RN")),
        ]:
            add_need(by=OPERATOR, unit=unit, need=need)
        self.marias_shift = floor.shift(floor.maria, WED, NIGHT).pk
        floor.shift(floor.denise, WED, NIGHT)
        floor.shift(floor.outsider, WED, NIGHT, unit=floor.other_unit)
        floor.shift(None, WED, "23:00-03:00", unit=floor.other_unit)
        # None of these three is counted.
        floor.shift(floor.linh, WED, NIGHT, kind=ON_CALL)
        floor.shift(floor.hire("Olga Orientee"), WED, NIGHT, kind="orientation")
        floor.shift(floor.hire("Clara Class"), WED, "19:00-23:00", kind="class")
        # A spare CNA must never make up for a missing RN.
        for aide in (floor.keisha, floor.pat):
            floor.shift(aide, WED, NIGHT, role="CNA")
        self.ledger = Night(-3, {HOME: [2] * 12, OTHER: [1] * 4 + [2] * 4 + [1] * 4})
        floor.set_clock(self.moment(self.ledger.now))
        self.read_pieces()
        self.ledger.cells = self.cells_in_the_database()

    def moment(self, hour):
        return self.starts_at + hour * HOUR

    def hour_of(self, moment):
        hour, rest = divmod(moment - self.starts_at, HOUR)
        assert not rest
        return hour

    def hours_of(self, span):
        return range(self.hour_of(span.starts_at), self.hour_of(span.ends_at))

    def read_pieces(self):
        rows = Shift.objects.standing().filter(role__name="RN").select_related("holder", "unit")
        self.pieces = [
            Piece(row, row.whole_id, str(row.holder or VACANT), self.hours_of(row))
            for row in rows.order_by("starts_at", "unit", "holder__name", "pk")
        ]

    def cells_in_the_database(self):
        return {
            (piece.shift, hour): Cell(piece.row.unit.name, piece.holder, piece.row.kind)
            for piece in self.pieces
            for hour in piece.hours
        }

    def pick(self, choices):
        return self.random.choice(list(choices) or [None])

    def a_piece(self, *, is_held=True):
        ahead = [piece for piece in self.pieces if piece.hours.stop > self.ledger.now]
        ahead = [piece for piece in ahead if piece.holder or not is_held]
        marias = [
            piece for piece in ahead if piece.shift == self.marias_shift or "Maria" in piece.holder
        ]
        return self.pick(marias if marias and self.random.random() < 0.75 else ahead)

    def pieces_called_off(self, call_off):
        """Whatever the nurse still has in those hours, on either unit."""
        return [
            piece
            for piece in self.pieces
            if piece.holder == call_off.name and piece.hours.stop > self.ledger.now
            if set(piece.hours) & set(call_off.hours)
        ]

    def some_of(self, hours):
        """All of them, or the first or last few. With the value by which a form names that."""
        cut = self.pick(hour for hour in hours[1:] if hour > self.ledger.now)
        if cut is None or self.random.random() < 0.35:
            return hours, ""
        part = self.random.choice([range(hours.start, cut), range(cut, hours.stop)])
        ends = (self.moment(hour).timestamp() for hour in (part.start, part.stop))
        return part, "{:.0f}-{:.0f}".format(*ends)

    def send(self, path, form, who=None):
        """Return whether it was done, and remember where its Undo button leads."""
        browser = self.phones.get(who, self.manager)
        response = browser.post(path, form)
        assert response.status_code in {200, 302}, (path, response.status_code)
        browser.cookies.pop("messages", None)
        done = [told for told in get_messages(response.wsgi_request) if told.level == SUCCESS]
        self.page, self.undo_path = response.text, done and done[0].extra_tags
        return bool(done)
