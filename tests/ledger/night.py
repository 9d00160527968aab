"""Who works each hour of one night on two units, kept by hand. It imports nothing of ours.

Hour 0 is 7p on Wednesday, and hour 11 is the last. A shift is named by the id of its first piece.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

HOURS = range(12)
VACANT = ""
FLOOR, ON_CALL = "floor", "on call"


class Cell(NamedTuple):
    """One hour of one shift."""

    unit: str
    holder: str
    kind: str = FLOOR
    is_canceled: bool = False


@dataclass(eq=False)
class Change:
    kind: str
    before: dict[tuple[int, int], Cell | None]  # by shift and hour
    after: dict[tuple[int, int], Cell]
    undo_path: str = ""
    is_undone: bool = False
    sent_home_from: int | None = None
    hours_put_back: set[int] = field(default_factory=set)

    @property
    def hours(self):
        return {hour for _, hour in self.after}


class CallOff(NamedTuple):
    """A call-off that nobody has accepted or withdrawn. It changes no cell."""

    number: int
    name: str
    hours: range


@dataclass
class Night:
    now: int
    needs: dict[str, list[int]]  # by unit, for each hour
    cells: dict[tuple[int, int], Cell] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    call_offs: list[CallOff] = field(default_factory=list)
    # For each unit, the path that undoes each change of need, with the needs before it.
    adjustments: dict[str, list[tuple[str, list[int]]]] = field(default_factory=dict)

    # Questions

    def ahead(self, hours=HOURS):
        return [hour for hour in hours if hour >= self.now]

    @property
    def standing(self):
        return {key: cell for key, cell in self.cells.items() if not cell.is_canceled}

    def counts(self, unit):
        """How many are scheduled and how many are needed, by hour."""
        held = [
            hour
            for (_, hour), cell in self.standing.items()
            if (cell.unit, cell.kind) == (unit, FLOOR) and cell.holder
        ]
        return {hour: (held.count(hour), self.needs[unit][hour]) for hour in HOURS}

    def cells_of(self, name):
        return {key: cell for key, cell in self.standing.items() if cell.holder == name}

    def is_anyone_in_two_places(self, changed):
        cells = (self.cells | changed).items()
        places = [
            (cell.holder, hour)
            for (_, hour), cell in cells
            if cell and cell.holder and not cell.is_canceled
        ]
        return len(places) > len(set(places))

    def linked_shifts(self, name, shift):
        """The shifts that floats and calls back have joined to this one, each with its unit."""
        floats = [
            {(key[0], cell.unit) for key, cell in change.after.items()}
            for change in self.changes
            if change.kind == "float"
            and change.hours - change.hours_put_back
            and {cell.holder for cell in change.after.values()} == {name}
        ]
        floats += [
            {(shift, cell.unit) for shift in (key[0], change.sent_home_from)}
            for change in self.changes
            for key, cell in change.after.items()
            if change.kind == "call back" and not change.is_undone and cell.holder == name
        ]
        found = {(key[0], cell.unit) for key, cell in self.cells.items() if key[0] == shift}
        for _ in floats:
            found = found.union(*(ends for ends in floats if ends & found))
        return dict(found)

    def workday(self, name, shift):
        linked = self.linked_shifts(name, shift)
        return {key: cell for key, cell in self.cells_of(name).items() if key[0] in linked}

    def undoable(self, change):
        """What undoing a change would put back: the hours to come that nobody has acted on."""
        later = self.changes[self.changes.index(change) + 1 :]
        # A claim shows in who has the hours, so one that was passed back is not in the way.
        acted_on = {
            key
            for other in later
            if not other.is_undone and other.kind != "claim"
            for key in other.after
        }
        changed = {
            key
            for key, cell in change.after.items()
            if key in acted_on or self.cells.get(key) != cell
        }
        # On-call hours that came or went with some work do not hold that work back.
        work = {key for key, cell in change.after.items() if cell.kind != ON_CALL}
        blocked = {hour for _, hour in changed & (work or changed)}
        hours = set(self.ahead(change.hours)) - blocked - change.hours_put_back
        back = change.before.keys() - changed
        return {key: change.before[key] for key in back if key[1] in hours}

    # What happens

    def replacing_on_call(self, after):
        """Work on a unit takes the place of being on call there."""
        working = {
            (hour, Cell(cell.unit, cell.holder, ON_CALL))
            for (_, hour), cell in after.items()
            if cell and cell.holder and cell.kind != ON_CALL and not cell.is_canceled
        }
        return {
            key: cell._replace(is_canceled=True)
            for key, cell in self.standing.items()
            if (key[1], cell) in working
        } | after

    def adjust(self, unit, hours, by):
        for hour in hours:
            self.needs[unit][hour] += by

    def change(self, kind, after):
        after = self.replacing_on_call(after)
        assert not self.is_anyone_in_two_places(after)
        self.changes.append(Change(kind, {key: self.cells.get(key) for key in after}, after))
        self.cells |= after

    def give(self, kind, shift, hours, to):
        keys = [(shift, hour) for hour in self.ahead(hours)]
        self.change(kind, {key: self.cells[key]._replace(holder=to) for key in keys})

    def canceling(self, shift, hours):
        keys = [(shift, hour) for hour in self.ahead(hours)]
        return {key: self.cells[key]._replace(is_canceled=True) for key in keys}

    def vacating(self, cells):
        """Nobody fills in for a class or an orientation."""
        return {
            key: cell._replace(holder=VACANT)
            if cell.kind in {FLOOR, ON_CALL}
            else cell._replace(is_canceled=True)
            for key, cell in cells.items()
            if key[1] >= self.now
        }

    def undo(self, change):
        back = self.replacing_on_call(self.undoable(change))
        assert not self.is_anyone_in_two_places(back)
        self.cells = {key: cell for key, cell in (self.cells | back).items() if cell}
        change.is_undone = True
        change.hours_put_back |= {hour for _, hour in back}
