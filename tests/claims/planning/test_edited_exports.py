"""A schedule that is exported, edited in a spreadsheet, and uploaded again."""

import pytest

from claims.records.to_enter import still_to_enter
from claims.staff.refusals import Refusal
from claims.swaps import assignments
from claims.swaps.postings import post_shift
from tests.support.floor import FRI, SAT, THU, WED
from tests.support.scheduler import Scheduler
from tests.support.workbooks import opened

MARIA, DENISE, LINH = "Maria Lopez", "Denise Carter", "Linh Nguyễn"


class Export:
    """It is edited by name and date, whichever of the two forms it has."""

    def __init__(self, floor, form):
        self.floor, self.is_a_grid = floor, form == "xlsx"
        self.sheets = opened(floor.browser(floor.pat).get(floor.url(f"roster.{form}")).content)
        self.rows = self.sheets[0].rows

    def move(self, name, day, *, to=None, on=None):
        if self.is_a_grid:
            self.remove(name, day)
            self._row(to or name)[self.rows[0].index(str(on or day))] = "07:00-19:00"
        else:
            row = self._row(name, day)
            row[1:] = [to or name, *(cell.replace(str(day), str(on or day)) for cell in row[2:])]

    def remove(self, name, day):
        if self.is_a_grid:
            self._row(name)[self.rows[0].index(str(day))] = ""
        else:
            self.rows.remove(self._row(name, day))

    def _row(self, name, day=""):
        return next(row for row in self.rows if name in row and str(day) in "".join(row))

    def upload(self, **answers):
        self.floor.publish(self.sheets, **answers)
        return [f"{line.split()[0]} {line.partition(': ')[2][:3]}" for line in self.floor.roster()]


@pytest.fixture(params=["xlsx", "csv"])
def export(request, floor):
    pat = Scheduler(floor, floor.pat)
    for person, day in [(floor.maria, WED), (floor.maria, THU), (floor.denise, FRI)]:
        pat.add(person, day)
    pat.add(floor.denise, SAT), pat.publish()
    return lambda: Export(floor, request.param)


def test_every_edit_lands_and_a_moved_shift_keeps_its_id(floor, export):
    file, wednesday = export(), floor.maria.shifts.earliest("starts_at")
    file.move(MARIA, WED, to=LINH), file.move(MARIA, THU, on=SAT), file.remove(DENISE, FRI)

    assert file.upload() == file.upload() == ["Linh Wed", "Denise Sat", "Maria Sat"]
    assert floor.holder(wednesday) == floor.linh


def test_what_the_floor_has_done_since_is_kept(floor, export):
    file, (wednesday, thursday) = export(), floor.maria.shifts.order_by("starts_at")
    posting = post_shift(by=floor.maria, shift=wednesday)
    floor.claim(floor.linh, posting, part=floor.span(WED, "15:00-19:00"))
    assignments.cancel_shift(by=floor.grace, shift=thursday)
    floor.shift(floor.grace, THU)
    file.remove(DENISE, FRI)

    assert file.upload() == ["Maria Wed", "Linh Wed", "Grace Thu", "Denise Sat"]


@pytest.mark.parametrize(("side", "holder"), [("floor", "Linh"), ("file", "Grace")])
def test_a_shift_that_both_have_changed_is_asked_about(floor, export, side, holder):
    file, wednesday = export(), floor.maria.shifts.earliest("starts_at")
    floor.claim(floor.linh, post_shift(by=floor.maria, shift=wednesday))
    file.move(MARIA, WED, to="Grace Kim")
    with pytest.raises(Refusal, match=r"The floor has Linh Nguyễn.*--conflicts"):
        file.upload()

    assert file.upload(conflict=side) == [f"{holder} Wed", "Maria Thu", "Denise Fri", "Denise Sat"]


def test_a_split_that_has_been_undone_since_does_not_come_back_unasked(floor, export):
    posting = post_shift(by=floor.maria, shift=floor.maria.shifts.earliest("starts_at"))
    floor.claim(floor.linh, posting, part=floor.span(WED, "15:00-19:00"))
    file = export()
    floor.undo(floor.linh, posting)
    before = floor.roster()

    file.upload(conflict="floor")

    assert floor.roster() == before


def test_deleting_all_of_someones_rows_is_asked_about(floor, export):
    file = export()
    file.move(DENISE, FRI, on=WED)
    file.rows[:] = [row for row in file.rows if MARIA not in row]
    with pytest.raises(Refusal, match="Has Maria Lopez left"):
        file.upload()

    assert file.upload(missing="remove") == ["Denise Wed", "Denise Sat"]


def test_a_workbook_knows_which_swaps_it_had_and_they_stay_to_be_entered(floor):
    floor.claim(floor.denise, floor.post(floor.maria, WED))
    floor.claim(floor.denise, floor.post(floor.maria, THU))
    file = Export(floor, "xlsx")
    file.move(DENISE, WED, to=MARIA), file.remove(DENISE, THU)

    assert file.upload() == ["Maria Wed"]
    [difference] = still_to_enter(floor.unit)
    assert [line.person for line in difference.lines] == [floor.maria]
