import pytest
from django.core.management import call_command
from django.db import DatabaseError, transaction

from claims.staff.access.setup import setup_link
from claims.staff.models import Access, Event, Membership, Person, Unit
from claims.staff.refusals import Code
from tests.support.floor import Browser
from tests.support.refusals import refused
from tests.support.together import together

FIRST_FORM = {
    "name": "4 West",
    "timezone": "America/Chicago",
    "phone_region": "us",
    "your_name": "Pat Okafor",
    "your_phone": "(202) 555-0101",
    "your_role": "RN",
}


def test_the_link_makes_a_unit_and_its_scheduler_once(db):
    link = setup_link()

    assert "Manage 4 West" in Browser().tap(link, FIRST_FORM | {"review_overtime": "on"})

    member = Membership.objects.get()
    assert (member.person.phone, member.access) == ("+12025550101", Access.SCHEDULER)
    assert (member.unit.timezone, member.unit.rules) == ("America/Chicago", {"overtime": "review"})
    assert Browser().post(link, FIRST_FORM | {"name": "5 East"}).status_code == 410


def test_two_who_use_the_link_at_once_make_one_scheduler(transactional_db):
    forms = [FIRST_FORM | {"name": f"Unit {n}", "your_phone": f"202555011{n}"} for n in range(4)]

    together(*(lambda form=form: Browser().post(setup_link(), form) for form in forms))

    assert (Unit.objects.count(), Person.objects.count()) == (1, 1)


def test_a_made_up_link_opens_nothing(db):
    assert Browser().post("/setup/1:abc:def/", FIRST_FORM).status_code == 410


def test_a_mistake_is_named_and_the_link_still_works(db):
    page = Browser().tap(setup_link(), FIRST_FORM | {"your_phone": "555-0101"})

    assert "area code" in page
    assert "Manage 4 West" in Browser().tap(setup_link(), FIRST_FORM)


@pytest.mark.parametrize(
    ("arguments", "code", "facts"),
    [
        (["add_unit", "6 North", "--timezone", "EDT"], Code.BAD_INPUT, "EDT"),
        (["add_unit", "4 WEST", "--timezone", "UTC"], Code.IN_USE, "4 WEST"),
        (["export_roster", "--unit", "4 East"], Code.NOT_FOUND, "4 West, 5 East"),
        (["signin_link", "202-555-0199"], Code.NOT_ON_STAFF, "202-555-0199"),
    ],
)
def test_a_command_says_why_it_refuses(floor, arguments, code, facts):
    with refused(code, naming=facts, by_command=True):
        call_command(*arguments)


def test_the_scheduler_types_in_a_person_who_gets_no_text(floor):
    fields = {"name": " Nora  New ", "phone": "202 555 0190", "role": "lpn", "access": "1"}

    floor.browser(floor.pat).post(f"/units/{floor.unit.pk}/staff/new/", fields)

    assert Person.objects.get(phone="+12025550190").name == "Nora New"
    assert floor.texts("+12025550190") == []


def test_a_phone_cannot_be_two_peoples(floor):
    fields = {"name": "Nora New", "phone": floor.maria.phone, "role": "RN", "access": "1"}

    page = floor.browser(floor.pat).tap(f"/units/{floor.unit.pk}/staff/new/", fields)

    assert "Maria Lopez already has that phone number." in page


def test_a_waiting_text_follows_a_nurse_to_their_new_phone(floor):
    floor.claim(floor.denise, floor.post(floor.maria))
    path = f"/units/{floor.unit.pk}/staff/{floor.member(floor.denise).pk}/phone/"

    floor.browser(floor.grace).post(path, {"phone": "202-555-0190"})

    assert "Confirmed" in floor.text("+12025550190")
    assert floor.texts(floor.denise) == []


def test_a_charge_nurse_cannot_take_over_a_schedulers_phone(floor):
    path = f"/units/{floor.unit.pk}/staff/{floor.member(floor.pat).pk}/phone/"

    page = floor.browser(floor.grace).tap(path, {"phone": "202-555-0190"})

    assert "has access that you do not" in page
    assert Person.objects.get(pk=floor.pat.pk).phone == floor.pat.phone


@pytest.mark.parametrize("tamper", [lambda all: all.update(summary=""), lambda all: all.delete()])
def test_the_history_cannot_be_rewritten(floor, tamper):
    with pytest.raises(DatabaseError), transaction.atomic():
        tamper(Event.objects.all())
