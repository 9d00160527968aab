"""A schedule that is exported, edited in a spreadsheet, and uploaded again."""

from datetime import time

import pytest

from claims.floating.floats import float_nurse
from claims.records.to_enter import still_to_enter
from claims.roster.leave import set_leave
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.swaps import assignments
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.people.leavers import deactivate
from claims.swaps.postings import post_shift
from tests.claims.planning.test_previewing import Scheduler as Uploader
from tests.support.floor import FRI, NIGHT, SAT, SUN, THU, WED
from tests.support.recording import arranged
from tests.support.refusals import refused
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

    def type_over(self, name, replacement):
        rows = [row for row in self.rows if replacement not in row]
        self.rows[:] = [[replacement if cell == name else cell for cell in row] for row in rows]

    def _row(self, name, day=""):
        return next(row for row in self.rows if name in row and str(day) in "".join(row))

    def upload(self, **answers):
        self.floor.publish(self.sheets, **answers)
        return [f"{line.split()[0]} {line.partition(': ')[2][:3]}" for line in self.floor.roster()]


def publish_from_the_grid(floor):
    pat = Scheduler(floor, floor.pat)
    for person, day in [(floor.maria, WED), (floor.maria, THU), (floor.denise, FRI)]:
        pat.add(person, day)
    pat.add(floor.denise, SAT), pat.publish()


@pytest.fixture(params=["xlsx", "csv"])
def export(request, floor):
    arranged(floor, publish_from_the_grid)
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
    with refused(Code.UNSETTLED, naming=["Linh Nguyễn", "--conflicts"]):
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
    with refused(Code.UNSETTLED, naming="--missing 'Maria Lopez=left'"):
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


def test_a_shift_moved_to_another_day_since_does_not_come_back_unasked(floor, export):
    file, thursday = export(), floor.maria.shifts.latest("starts_at")
    assignments.retime_shift(by=floor.grace, shift=thursday, day=SAT, start=time(10), end=time(12))
    before = floor.roster()

    file.upload(conflict="floor"), export().upload()

    assert floor.roster() == before


def test_a_second_sick_call_at_the_same_hours_is_not_undone(floor, export):
    first, second = floor.shift(floor.linh, FRI), floor.shift(floor.grace, FRI)
    record_sick_call(by=floor.pat, shift=second)
    file = export()
    record_sick_call(by=floor.pat, shift=first)
    before = floor.roster()

    file.upload()

    assert floor.roster() == before


def test_an_edit_can_be_taken_back_in_the_same_file(floor, export):
    file, original, before = export(), export(), floor.roster()
    file.move(MARIA, THU, on=SAT), file.remove(DENISE, FRI), file.upload()
    with refused(Code.UNSETTLED, naming="--conflicts"):
        original.upload()

    original.upload(conflict="file")

    assert floor.roster() == before


def test_a_canceled_shift_does_not_come_back_unasked_on_another_day(floor, export):
    file = export()
    assignments.cancel_shift(by=floor.grace, shift=floor.maria.shifts.latest("starts_at"))
    file.move(MARIA, THU, on=SAT)

    with refused(
        Code.UNSETTLED,
        naming=["Thu Mar 4 7a – 7p", "--conflicts"],
        saying="was canceled or floated",
    ):
        file.upload()


@pytest.mark.parametrize("is_deactivated_first", [True, False])
def test_a_name_typed_over_a_leavers_gets_none_of_the_past(floor, export, is_deactivated_first):
    floor.wait_until(floor.at(WED, "20:00"))
    file = export()
    file.type_over(MARIA, LINH)
    if is_deactivated_first:
        deactivate(by=floor.pat, member=floor.member(floor.maria))

    once = file.upload(missing="left")

    assert once == file.upload() == ["Maria Wed", "Linh Thu", "Denise Fri", "Denise Sat"]


def test_a_new_name_in_one_row_of_the_past_corrects_the_record(floor, export):
    floor.wait_until(floor.at(WED, "20:00"))
    file = export()
    file.move(MARIA, WED, to=LINH)

    assert file.upload() == ["Linh Wed", "Maria Thu", "Denise Fri", "Denise Sat"]


def test_a_traded_shift_that_has_gone_since_does_not_come_back_unasked(floor, export):
    file, friday = export(), floor.denise.shifts.earliest("starts_at")
    assignments.record_trade(
        by=floor.grace, shift=floor.maria.shifts.earliest("starts_at"), other=friday
    )
    assignments.cancel_shift(by=floor.grace, shift=floor.maria.shifts.latest("starts_at"))

    assert file.upload(conflict="floor") == ["Denise Wed", "Maria Thu", "Denise Sat"]


@pytest.mark.parametrize("is_deactivated_first", [True, False])
class TestAReplacementAfterASplit:
    @pytest.fixture
    def replace_maria(self, floor, is_deactivated_first):
        def replace(file):
            file.type_over(MARIA, LINH)
            if is_deactivated_first:
                deactivate(by=floor.pat, member=floor.member(floor.maria))
            file.upload(missing="left", conflict="floor")
            return [line.replace(": Wed Mar 3", "") for line in floor.roster() if "Wed" in line]

        return replace

    def give(self, floor, hours, to):
        shift = floor.unit.shifts.during(*floor.span(WED, hours)).get()
        assignments.assign_shift(by=floor.pat, shift=shift, to=to, part=floor.span(WED, hours))

    def test_they_get_what_the_leaver_had_left(self, floor, export, replace_maria):
        file = export()
        self.give(floor, "15:00-19:00", floor.grace)

        assert replace_maria(file) == [f"{LINH} 7a – 3p", "Grace Kim 3p – 7p"]

    def test_hours_that_were_floated_are_not_added_back(self, floor, export, replace_maria):
        file, shift = export(), floor.maria.shifts.earliest("starts_at")
        float_nurse(
            by=OPERATOR, shift=shift, to=floor.other_unit, part=floor.span(WED, "15:00-19:00")
        )

        assert replace_maria(file) == [f"{LINH} 7a – 3p"]

    def test_hours_that_the_leaver_has_taken_back_stay_open(self, floor, export, replace_maria):
        self.give(floor, "15:00-19:00", floor.grace)
        file = export()
        self.give(floor, "15:00-19:00", floor.maria)

        assert replace_maria(file) == [f"{LINH} 7a – 3p", "Vacant 3p – 7p"]


def test_an_open_row_does_not_take_the_shift_that_a_leaver_had_picked_up(floor, export):
    floor.claim(floor.maria, floor.vacancy(SUN))
    other = floor.vacancy(SUN)
    file = export()
    floor.claim(floor.grace, other), file.type_over(MARIA, LINH)
    deactivate(by=floor.pat, member=floor.member(floor.maria))

    assert file.upload(conflict="floor")[-2:] == ["Grace Sun", "Linh Sun"]


def test_a_replacement_does_not_double_a_shift_that_the_leaver_traded_away(floor, export):
    wednesday, night = (
        floor.maria.shifts.earliest("starts_at"),
        floor.shift(floor.grace, WED, NIGHT),
    )
    file = export()
    assignments.record_trade(by=floor.pat, shift=wednesday, other=night, reason="Agreed.")
    deactivate(by=floor.pat, member=floor.member(floor.maria))
    file.type_over(MARIA, LINH)

    assert file.upload(conflict="floor")[:3] == ["Grace Wed", "Vacant: Wed", "Linh Thu"]


def test_a_new_export_asks_nothing_about_open_shifts_that_have_moved(floor):
    floor.publish("Name,2027-03-03,2027-03-04\nOPEN RN,7a-7p,\nMaria Lopez,7a-7p,")
    first = floor.unit.shifts.get(holder=None)
    assignments.retime_shift(by=floor.grace, shift=first, day=WED, start=time(9), end=time(17))
    record_sick_call(by=floor.grace, shift=floor.maria.shifts.get())

    assert floor.publish(Export(floor, "csv").sheets).changes_nothing


def test_conflicts_wait_until_it_is_known_who_has_left(floor, export):
    file = export()
    record_sick_call(by=floor.pat, shift=floor.maria.shifts.earliest("starts_at"))
    file.type_over(MARIA, LINH)

    with refused(Code.UNSETTLED, naming="--missing") as refusal:
        file.upload()

    assert "--conflicts" not in str(refusal.value)


class TestTimeOffInAnOldWorkbook:
    @pytest.fixture
    def file(self, floor):
        floor.publish("Name,2027-03-03,2027-03-04,2027-03-05\nMaria Lopez,7a-7p,PTO,")
        return Export(floor, "xlsx")

    def days_off(self, floor):
        return [leave.day for leave in floor.maria.leave.all()]

    def test_what_was_taken_back_stays_gone(self, floor, file):
        set_leave(
            by=floor.pat, member=floor.member(floor.maria), first=THU, last=THU, on_leave=False
        )

        file.upload()

        assert self.days_off(floor) == []

    @pytest.mark.parametrize(("side", "day"), [("floor", FRI), ("file", THU)])
    def test_what_a_later_file_changed_is_asked_about(self, floor, file, side, day):
        floor.publish("Name,2027-03-03,2027-03-04,2027-03-05\nMaria Lopez,7a-7p,,PTO")
        with refused(Code.UNSETTLED, naming="--conflicts"):
            file.upload()

        file.upload(conflict=side)

        assert self.days_off(floor) == [day]


def test_a_workbook_is_still_an_export_with_a_title_and_a_paste_is_warned_of(floor):
    floor.shift(floor.maria, WED)
    file = Export(floor, "xlsx")
    file.move(MARIA, WED, on=THU)
    pasted = Uploader(floor, "\n".join(map(",".join, file.rows)))
    assert "is not in the file, but stays" in pasted.browser.read(pasted.url)

    file.rows.insert(0, ["4 West"])

    assert file.upload() == ["Maria Thu"]


@pytest.mark.parametrize(("answer", "days"), [("move", ["Sun"]), ("copy", ["Wed", "Sun"])])
def test_a_row_moved_off_a_csvs_dates_is_asked_about(floor, answer, days):
    floor.shift(floor.maria, WED)
    file = Export(floor, "csv")
    file.move(MARIA, WED, on=SUN)
    with refused(Code.UNSETTLED, naming="--answer layout:redated=move"):
        file.upload()

    assert file.upload(layout={"redated": answer}) == [f"Maria {day}" for day in days]
