"""Maria of 4 West is added again from 5 East's roster, and the two records are made one."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest
from django.db import connection, transaction

from claims.planning.importing import publish_file
from claims.planning.staff_import import import_staff
from claims.roster.models import Leave
from claims.sheets.files.workbook import read_text
from claims.staff.access.links import issue_link
from claims.staff.changes import OPERATOR
from claims.staff.models import Access, Event, Person
from claims.staff.people import Details, add_member, change_phone
from claims.staff.qualifications import set_overtime_plan, set_qualification
from claims.staff.refusals import Code
from claims.swaps.assignments import assign_shift, cancel_shift
from claims.swaps.people.merging import merge_people
from claims.swaps.postings import post_shift
from claims.swaps.trades.actions import propose_trade
from tests.support import promises
from tests.support.floor import FRI, SAT, THU, WED, words
from tests.support.refusals import refused

EAST = "name,date,start,end,role\n{},2027-03-05,7a,7p,RN"


def load_east(floor, listed="Maria Lopez", **answers):
    sheets = read_text(EAST.format(listed))
    return publish_file(by=OPERATOR, unit=floor.other_unit, sheets=sheets, answers=answers)


def second_record(floor, name="Maria Lopez"):
    load_east(floor, name, name="new")
    return floor.other_unit.shifts.get().holder


@pytest.fixture
def second(floor):
    floor.also_works_on(floor.other_unit, floor.pat, access=Access.SCHEDULER)
    return second_record(floor)


def page_for(floor, second):
    return floor.url(f"staff/{floor.member(floor.maria).pk}/merge/?with={second.pk}")


def merge(floor, second):
    merge_people(by=floor.pat, kept=floor.maria, absorbed=second)


def test_a_members_page_merges_two_records_into_one_whose_overlaps_are_checked(floor, second):
    pat, history = floor.browser(floor.pat), Event.objects.count()
    floor.shift(floor.maria, WED)
    with refused(Code.IN_USE, naming=["Maria Lopez", "merge"]):
        change_phone(by=floor.pat, member=second.memberships.get(), phone=floor.maria.phone)
    chooser = pat.read(page_for(floor, second).partition("?")[0])
    assert "With the same name Maria Lopez of 5 East" in chooser

    path = page_for(floor, second)
    page = pat.tap(path, pat.form(path) | {"keep": floor.maria.pk})

    assert "Merged. Maria Lopez has one record" in page
    assert floor.browser(floor.maria).read("/mine/").count("7a – 7p · 12 h") == 2
    assert Event.objects.count() == history + 2  # one on each unit
    assert "added Maria Lopez" in pat.read(f"/units/{floor.other_unit.pk}/history/")
    posting = floor.post(floor.denise, FRI)
    with refused(Code.OVERLAP, naming="Fri Mar 5"):
        floor.claim(floor.maria, posting)
    assert load_east(floor).changes_nothing
    promises.check_promises()


def test_the_absorbed_records_sessions_links_and_calendar_end_and_the_kept_ones_go_on(
    floor, second
):
    theirs, marias = floor.browser(second), floor.browser(floor.maria)
    link = issue_link(by=OPERATOR, member=second.memberships.get())

    merge(floor, second)

    assert (theirs.get("/mine/").status_code, marias.get("/mine/").status_code) == (302, 200)
    assert floor.browser().post(link).status_code == 410
    assert floor.browser().get(f"/feed/{second.feed_token}/shifts.ics").status_code == 404


def test_an_overlap_is_shown_and_must_be_settled_first(floor, second):
    clashing, pat = floor.shift(floor.maria, FRI, "11:00-23:00"), floor.browser(floor.pat)
    page = pat.read(page_for(floor, second))
    assert "Fri Mar 5 11a – 11p 4 West · Maria Lopez, (202)" in page
    assert "Fri Mar 5 7a – 7p 5 East · Maria Lopez, no phone" in page
    assert "Merge them" not in page
    before = promises.everything()
    with refused(Code.OVERLAP):
        merge(floor, second)
    assert promises.everything() == before

    cancel_shift(by=floor.grace, shift=clashing)

    assert "Merge them" in pat.read(page_for(floor, second))


def test_an_overlap_in_the_past_is_settled_by_saying_which_was_never_worked(floor, second):
    clashing = floor.shift(floor.maria, FRI, "11:00-23:00")
    floor.wait_until(floor.at(SAT, "09:00"))
    pat, path = floor.browser(floor.pat), page_for(floor, second)

    page = pat.tap(path, pat.form(path) | {"strike": clashing.pk})

    assert "Merge them" in page
    assert floor.roster() == []


def test_it_needs_a_scheduler_of_every_unit_and_shows_others_only_a_name(floor):
    second = second_record(floor)
    pat, path = floor.browser(floor.pat), page_for(floor, second)

    page = pat.tap(path, {"keep": floor.maria.pk})

    assert "You are not a scheduler on 5 East" in page
    assert "Fri Mar 5" not in page
    assert "Olive" not in pat.read(page_for(floor, floor.outsider))
    with refused(Code.NOT_YOURS):
        merge(floor, second)


def test_two_records_on_one_unit_leave_one_membership_with_what_both_had(floor, second):
    first = floor.also_works_on(floor.other_unit, floor.maria)
    other = second.memberships.get()
    for member, last_day in [(first, date(2027, 4, 1)), (other, date(2028, 4, 1))]:
        set_qualification(by=OPERATOR, member=member, name="ACLS", last_day=last_day)
        Leave.objects.create(unit=floor.other_unit, person=member.person, day=THU)
    with refused(Code.UNSETTLED, naming=["Maria Lopez", "employee_id"]):
        load_east(floor)

    merge(floor, second)

    member = floor.other_unit.memberships.get(person__name="Maria Lopez")
    assert (member, member.qualifications) == (first, {"ACLS": "2028-04-01"})
    assert floor.maria.leave.count() == 1
    assert load_east(floor).changes_nothing


def test_a_file_may_go_on_using_the_absorbed_name(floor):
    floor.also_works_on(floor.other_unit, floor.pat, access=Access.SCHEDULER)

    merge(floor, second_record(floor, "M. Lopez-Ruiz"))

    assert load_east(floor, "M. Lopez-Ruiz").changes_nothing


def test_a_record_with_no_phone_takes_the_others_number_and_choices(floor, second):
    phone = floor.maria.phone

    merge_people(by=floor.pat, kept=second, absorbed=floor.maria)

    second.refresh_from_db()
    assert (second.phone, second.wants_offers) == (phone, False)
    floor.reply(phone, "SHIFTS")
    assert "You work Fri Mar 5" in floor.text(phone)


def test_postings_named_offers_waiting_texts_and_reminders_follow_the_kept_record(floor):
    second = floor.hire("Maria Lopez")
    assign_shift(by=floor.grace, shift=floor.shift(floor.linh, WED), to=second)
    named = post_shift(by=floor.linh, shift=floor.shift(floor.linh, SAT), only_to=[second])
    posted = floor.post(second, FRI)

    merge(floor, second)

    assert floor.claim(floor.maria, named).status == "held"
    floor.claim(floor.denise, posted)
    floor.wait_until(floor.at(WED, "06:00"))
    texts = " ".join(floor.texts(floor.maria))
    for says in ["put you on Wed", "Denise Carter took your Fri", "you picked up Wed"]:
        assert says in texts
    assert floor.texts(second.phone) == []


def test_a_trade_between_the_two_and_two_employee_ids_are_to_be_settled(floor):
    details = Details(name="Maria Lopez", phone=None, role="RN", employee_id="7")
    second = add_member(by=OPERATOR, unit=floor.unit, details=details).person
    floor.unit.memberships.filter(person=floor.maria).update(employee_id="8")
    mine, theirs = floor.shift(floor.maria, WED), floor.shift(second, FRI)
    propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=second)

    page = floor.browser(floor.pat).read(page_for(floor, second))

    assert "A swap of Wed Mar 3 7a – 7p between the two records is pending" in page
    assert "4 West has a different employee ID for each record" in page
    with refused(Code.TIED_UP, naming="swap"):
        merge(floor, second)


def test_a_page_that_is_out_of_date_merges_nothing(floor, second):
    pat, path = floor.browser(floor.pat), page_for(floor, second)
    form = pat.form(path) | {"keep": floor.maria.pk}
    change_phone(by=OPERATOR, member=second.memberships.get(), phone="+12025550190")

    assert "just changed, so nothing was merged" in pat.tap(path, form)


def test_overtime_plans_that_differ_stay_and_are_flagged(floor, second):
    set_overtime_plan(by=OPERATOR, member=second.memberships.get(), on_8_80=True)

    merge(floor, second)

    page = floor.browser(floor.pat).read(floor.url(f"staff/{floor.member(floor.maria).pk}/"))
    assert "Another unit counts Maria Lopez's overtime the other way" in page


def test_a_staff_list_that_still_has_the_absorbed_record_changes_nothing(floor):
    second, misspelt = floor.hire("Maria Lopez"), floor.hire("Maria Lopes")
    rows = [f"{person.name},{person.phone},RN" for person in (second, floor.maria, misspelt)]
    merge(floor, second)
    merge(floor, misspelt)
    marias = floor.browser(floor.maria)

    sheets = read_text("\n".join(["name,phone,role", *rows]))
    outcome = import_staff(by=floor.pat, unit=floor.unit, sheets=sheets)

    assert (outcome.added, outcome.changed) == ([], [])
    assert "Row 2 changed nothing: it is for a record that was merged" in str(outcome)
    assert marias.get("/mine/").status_code == 200


@pytest.mark.parametrize("keeps_the_pages_own", [True, False])
def test_a_second_tap_on_merge_says_that_it_is_done(floor, keeps_the_pages_own):
    second, pat = floor.hire("Maria Lopez"), floor.browser(floor.pat)
    path = page_for(floor, second)
    form = pat.form(path) | {"keep": floor.maria.pk if keeps_the_pages_own else second.pk}
    pat.tap(path, form)

    assert "Those records have been merged" in pat.tap(path, form)


def test_the_busier_record_is_offered_first_and_has_signed_in_if_either_had(floor):
    second = floor.hire("Maria Lopez")
    floor.shift(second)
    assert (
        f'value="{second.pk}" checked' in floor.browser(floor.pat).get(page_for(floor, second)).text
    )
    floor.browser(second)

    merge(floor, second)

    assert Person.objects.get(pk=floor.maria.pk).last_login


def test_a_claim_from_a_nurses_own_duplicate_record_cannot_be_undone(floor):
    second = floor.hire("Maria Lopez")
    floor.claim(floor.maria, floor.post(second))
    assert "Undo" in floor.browser(floor.maria).read("/")

    merge(floor, second)

    assert "Undo" not in floor.browser(floor.maria).read("/")


def test_a_record_cannot_join_a_unit_while_it_is_being_merged(committed_floor):
    floor = committed_floor
    second = floor.hire("Maria Lopez")
    details = Details(name="Maria Lopez", phone=None, role="RN", same_as=second.pk)

    def add_maria():
        with closing(connection):
            add_member(by=OPERATOR, unit=floor.other_unit, details=details)

    with ThreadPoolExecutor() as pool, transaction.atomic():
        merge(floor, second)
        refusal = pool.submit(add_maria).exception(timeout=30)

    assert refusal.code == Code.CHANGED
    assert not second.memberships.exists()


class TestAPageOffersThePersonWhomAnotherUnitHas:
    @pytest.fixture
    def olive(self, floor):
        return floor.browser(floor.outsider)

    def test_in_a_roster_even_when_all_other_names_are_added_as_new(self, floor, olive):
        upload = f"/units/{floor.other_unit.pk}/roster/upload/"
        path = olive.post(upload, {"pasted": EAST.format("Maria Lopez")}).url
        page = olive.post(f"{path}answer/", {"name": "new"}, follow=True)
        assert "Is it Maria Lopez of 4 West?" in words(page)
        assert floor.maria.phone[-4:] not in words(page)

        olive.post(f"{path}answer/", {"name:maria lopez": f"elsewhere:{floor.maria.pk}"})
        olive.post(f"{path}publish/", olive.form(path, f"{path}publish/"))

        assert floor.other_unit.shifts.get().holder == floor.maria
        assert load_east(floor).changes_nothing

    def test_shifts_on_the_other_unit_are_checked_for_overlaps(self, floor, olive):
        floor.shift(floor.maria, FRI)
        upload = f"/units/{floor.other_unit.pk}/roster/upload/"
        path = olive.post(upload, {"pasted": EAST.format("Maria Lopez")}).url

        page = olive.tap(f"{path}answer/", {"name:maria lopez": f"elsewhere:{floor.maria.pk}"})

        assert "overlaps Fri Mar 5 7a – 7p on another unit" in page

    @pytest.mark.parametrize("is_maria", [True, False])
    def test_when_a_person_is_typed_in(self, floor, olive, is_maria):
        path = f"/units/{floor.other_unit.pk}/staff/new/"
        fields = {"name": "lopez, maria", "role": "RN", "access": "1"}
        assert "Yes, Maria Lopez of 4 West" in olive.tap(path, fields)

        olive.post(path, fields | {"same_as": floor.maria.pk if is_maria else -floor.maria.pk})

        assert Person.objects.filter(name__icontains="maria").count() == (1 if is_maria else 2)
        assert floor.maria.memberships.count() == (2 if is_maria else 1)

    def test_when_a_float_nurse_is_typed_in(self, floor, olive):
        path = f"/shifts/{floor.shift(None, THU, unit=floor.other_unit).pk}/assign/"
        assert "Yes, Maria Lopez of 4 West" in olive.tap(path, {"float_name": "Maria Lopez"})

        olive.post(path, {"float_name": "Maria Lopez", "same_as": floor.maria.pk})

        assert floor.other_unit.shifts.get().holder == floor.maria

    def test_an_answer_holds_only_for_the_name_that_it_was_given_for(self, floor, olive):
        path = f"/units/{floor.other_unit.pk}/staff/new/"
        fields = {"name": "Denise Carter", "role": "RN", "access": "1"}

        for about_maria in [floor.maria.pk, -floor.maria.pk]:
            page = olive.tap(path, fields | {"same_as": about_maria})
            assert "Yes, Denise Carter of 4 West" in page
            assert "Nothing is saved until you choose" in page

    def test_but_not_when_this_unit_has_a_float_nurse_of_that_name(self, floor, olive):
        for day, answer in [(THU, {"same_as": -floor.maria.pk}), (FRI, {})]:
            path = f"/shifts/{floor.shift(None, day, unit=floor.other_unit).pk}/assign/"
            olive.post(path, {"float_name": "Maria Lopez"} | answer)

        [holder] = {shift.holder for shift in floor.other_unit.shifts.all()}
        assert holder not in (None, floor.maria)
