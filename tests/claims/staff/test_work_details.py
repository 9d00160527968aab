"""A person has an FTE and a usual shift, and may be someone who does not take shifts."""

from datetime import date
from decimal import Decimal

import pytest

from claims.planning.staff_import import import_staff
from claims.sheets.files.workbook import read_text
from claims.staff.models import Event
from claims.staff.refusals import Code
from claims.swaps.filling.audience import colleagues
from claims.swaps.filling.colleague import in_order
from notifications.database import database_now
from tests.support.floor import DAY, NIGHT, TUE, WED
from tests.support.refusals import refused


def load(floor, *rows):
    return import_staff(by=floor.pat, unit=floor.unit, sheets=read_text("\n".join(rows)))


def test_a_list_from_hr_is_read_under_its_own_headings_and_only_once(floor):
    floor.shift(floor.linh)
    rows = [
        "Name,Phone,Role,FTE,Primary Shift,Preceptor,Orientation End,BLS Exp,ACLS Expires,Yrs Exp",
        'Linh Nguyễn,,RN,90%,NOC,"New, Nora",3/20/2027,06/2028,n/a,1',
        "Nora New,202-555-0190,RN,.6,Day Shift,,,2028-01-31,12/1/2027,12",
    ]

    assert load(floor, *rows).notes == ["Columns not read: “Yrs Exp”."]

    linh, nora = floor.member(floor.linh), floor.unit.memberships.get(person__name="Nora New")
    assert (linh.fte, linh.usual_shift) == (Decimal("0.9"), "nights")
    assert (linh.preceptor, linh.orienting_until) == (nora.person, date(2027, 3, 20))
    assert linh.qualifications == {"BLS": "2028-06-30"}
    assert (nora.fte, nora.usual_shift, nora.orienting_until) == (Decimal("0.6"), "days", None)
    assert nora.qualifications == {"BLS": "2028-01-31", "ACLS": "2027-12-01"}
    assert floor.roster() == ["Linh Nguyễn: Wed Mar 3 7a – 7p (orientation)"]
    history = Event.objects.count()
    assert "0 added, 0 changed, 2 already there." in str(load(floor, *rows))
    load(floor, "name,phone,role,fte,shift", "Linh Nguyễn,,RN,,")
    assert Event.objects.count() == history


@pytest.mark.parametrize(
    ("cells", "naming"),
    [
        ("1.6,,", ["1.6", "0 to 1.5"]),
        ("-0.1,,", ["0 to 1.5"]),
        (",Olive Other,2027-04-01", ["Olive Other", "4 West"]),
        (",Maria Lopez,", ["last day of orientation"]),
        (",Maria Lopez,soon", ["soon"]),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_saved(floor, cells, naming):
    headings = "name,phone,role,fte,preceptor,orienting until"

    with refused(Code.UNSETTLED, naming=["row 3", *naming]):
        load(floor, headings, "Denise Carter,,RN,1,,", f"Nora New,202-555-0190,RN,{cells}")


def test_the_form_refuses_an_fte_out_of_range_and_keeps_what_was_typed(floor):
    pat, path = floor.browser(floor.pat), floor.url(f"staff/{floor.member(floor.maria).pk}/")
    typed = {"name": "Maria Lopez-Day", "role": "RN", "access": 1, "usual_shift": "nights"}

    page = pat.post(path, pat.form(path) | typed | {"fte": "2"}).text

    assert "An FTE must be from 0 to 1.5, not 2." in page
    assert "Maria Lopez-Day" in page
    pat.post(path, pat.form(path) | typed | {"fte": "0.75", "takes_no_shifts": "on"})
    maria = floor.member(floor.maria)
    assert (maria.fte, maria.usual_shift, maria.takes_shifts) == (Decimal("0.75"), "nights", False)


@pytest.mark.parametrize(
    ("hours", "first", "last"), [(DAY, "Denise", "Maria"), (NIGHT, "Maria", "Denise")]
)
def test_the_call_list_leaves_out_the_manager_and_puts_the_other_shift_last(
    floor, hours, first, last
):
    load(
        floor,
        "name,phone,role,shift,takes shifts",
        "Maria Lopez,,RN,nights,",
        "Denise Carter,,RN,days,",
        "Grace Kim,,RN,,no",
        "Linh Nguyễn,,RN,,no",
    )
    for person in (floor.grace, floor.maria, floor.denise):
        floor.choose(person, wants_offers=True)
    floor.shift(floor.maria if first == "Maria" else floor.denise, TUE, "07:00-09:00")
    posting = floor.vacancy(WED, hours)

    able = in_order(colleagues(posting, floor.unit, database_now()))

    assert [who.person.name.split()[0] for who in able if who.verdict.allowed] == [first, last]
    floor.wait(hours=5)
    assert not any("TAKE" in text for text in floor.texts(floor.grace))
    assert floor.claim(floor.grace, posting).status == "held"
