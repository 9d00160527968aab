"""What the directory's news does to people: matching, locking out and letting back in."""

import pytest

from claims.hospital.models import Account
from claims.staff.models import Person
from claims.staff.unreachable import collect_unreachable_people
from tests.support.directory import CORE, ENTERPRISE, is_active
from tests.support.floor import MON, THU
from tests.support.hospital import give_id, who_is_in

LEAVING = {
    "as Entra says it": lambda directory, user: directory.patch(
        user,
        {"op": "Replace", "path": "active", "value": "False"},
        {"op": "Replace", "path": "userName", "value": "0a1bmaria@mercy.local"},
        {"op": "Add", "path": 'emails[type eq "work"].value', "value": "maria@mercy.local"},
        {"op": "Add", "path": "title", "value": "RN"},
    ),
    "as Okta says it": lambda directory, user: directory.patch(
        user, {"op": "replace", "value": {"active": False}}
    ),
    "by PUT": lambda directory, user: directory.send(
        user, {"schemas": [CORE], "userName": "maria@mercy.local", "active": False}, "PUT"
    ),
    "by DELETE": lambda directory, user: directory.send(user, method="DELETE"),
}


@pytest.mark.parametrize("how", LEAVING)
def test_a_deactivation_locks_a_person_out_at_once_and_their_shifts_wait(floor, directory, how):
    give_id(floor.maria, "E100")
    user = directory.add("maria@mercy.local", **{ENTERPRISE: {"employeeNumber": "e100"}})
    shift, browser = floor.shift(floor.maria), floor.browser(floor.maria)
    posting = floor.post(floor.denise, THU)

    LEAVING[how](directory, user)

    floor.reply(floor.maria, f"TAKE {posting.number}")
    assert (who_is_in(browser), floor.status(posting)) == (None, "open")
    assert browser.get(f"/feed/{floor.maria.feed_token}/shifts.ics").status_code == 404
    assert floor.holder(shift) == floor.maria
    assert "May have left Maria Lopez" in floor.browser(floor.grace).read("/board/")


def test_a_pending_request_says_that_its_nurse_is_locked_out(floor, directory):
    give_id(floor.denise, "denise")
    floor.rules(review_all=True)
    floor.claim(floor.denise, floor.post(floor.maria))
    board, warning = floor.browser(floor.grace), "has locked Denise Carter out"
    assert warning not in board.read("/board/")

    directory.set_active(directory.add("denise"), False)

    assert warning in board.read("/board/")


def test_a_scheduler_confirms_and_only_then_are_the_shifts_open(floor, directory):
    give_id(floor.maria, "maria")
    shift = floor.shift(floor.maria)
    directory.set_active(directory.add("Maria"), False)
    confirm = floor.url(f"staff/{floor.member(floor.maria).pk}/deactivate/")

    floor.browser(floor.grace).post(confirm)
    assert floor.holder(shift) == floor.maria
    floor.browser(floor.pat).post(confirm)

    assert floor.holder(shift) is None
    assert "May have left" not in floor.browser(floor.grace).read("/board/")


def test_a_directorys_mistake_is_fixed_with_nothing_lost(floor, directory):
    give_id(floor.maria, "maria")
    shift, user = floor.shift(floor.maria), directory.add("maria")
    directory.set_active(user, False)

    directory.set_active(user, True)

    assert (is_active(floor.maria), floor.holder(shift)) == (True, floor.maria)
    assert "May have left" not in floor.browser(floor.grace).read("/board/")


def test_a_confirmation_on_a_page_left_open_is_refused_once_the_lockout_ends(floor, directory):
    give_id(floor.maria, "maria")
    shift, user = floor.shift(floor.maria), directory.add("maria", active=False)
    pat, page = floor.browser(floor.pat), floor.url(f"staff/{floor.member(floor.maria).pk}/")
    left_open = pat.form(page, f"{page}deactivate/")
    directory.set_active(user, True)

    assert "has been unlocked since" in pat.tap(f"{page}deactivate/", left_open)
    assert (is_active(floor.maria), floor.holder(shift)) == (True, floor.maria)

    directory.set_active(user, False)
    pat.tap(f"{page}deactivate/", pat.form(page, f"{page}deactivate/"))
    assert floor.holder(shift) is None


def test_someone_locked_out_is_offered_nothing_and_its_scheduler_is_told_so(floor, directory):
    nina = floor.hire("Nina New", offers=True)
    give_id(nina, "nina")
    floor.choose(nina, last_login=floor.at(MON, "08:00"))
    directory.add("nina", active=False)

    floor.vacancy()

    assert floor.texts(nina) == []
    with collect_unreachable_people() as untold:
        floor.publish("name,date,start,end\nNina New,2027-03-04,09:00,21:00")
    assert untold == [nina]


def test_it_makes_nobody_and_matches_by_no_name_phone_or_employee_id(floor, directory):
    floor.unit.memberships.filter(person=floor.maria).update(employee_id="e100")
    people = Person.objects.count()

    directory.add(
        "e100",
        active=False,
        displayName="Maria Lopez",
        password="hunter2",
        phoneNumbers=[{"value": floor.maria.phone}],
    )

    assert (is_active(floor.maria), Person.objects.count()) == (True, people)
    kept = str(Account.objects.values().get())
    assert not [secret for secret in ["hunter2", floor.maria.phone] if secret in kept]
    give_id(floor.maria, "e100")
    assert not is_active(floor.maria)


def test_an_ambiguous_match_locks_nobody_out_and_is_listed(floor, directory):
    give_id(floor.maria, "maria")
    give_id(floor.denise, "e200")

    directory.add("maria", externalId="e200", active=False)

    assert (is_active(floor.maria), is_active(floor.denise)) == (True, True)
    page = floor.browser(floor.supervisor(level="admin")).read("/house/signing-in/")
    assert "1 is not matched to anyone here" in page
