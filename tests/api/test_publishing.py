import pytest

from claims.records.to_enter import still_to_enter
from tests.support.floor import DAY, FRI, MON, NIGHT, SUN, THU, WED
from tests.support.sitemap import everything_stored


@pytest.fixture
def program(floor):
    return floor.program(units=[floor.unit], can_write=True)


def shift(floor, person, day=WED, hours=DAY, **fields):
    start, end = (moment.isoformat() for moment in floor.span(day, hours))
    return {"start": start, "end": end} | ({"person_id": person.pk} if person else {}) | fields


def publish(floor, program, *shifts, **options):
    roster = {"from": str(MON), "to": str(SUN), "shifts": shifts} | options
    return program.send(f"/api/v1/units/{floor.unit.pk}/roster", roster)


def test_a_dry_run_changes_nothing_and_then_the_same_roster_is_published_once(floor, program):
    floor.unit.memberships.filter(person=floor.linh).update(employee_id="E300")
    shifts = [
        shift(floor, floor.maria),
        shift(floor, None, THU, name="Carter, Denise"),
        shift(floor, None, THU, NIGHT, employee_id="E300"),
        shift(floor, None, FRI, role="RN"),
    ]
    before = everything_stored()

    tried = publish(floor, program, *shifts, dry_run=True).json()

    assert (tried["published"], tried["added"], everything_stored()) == (False, 4, before)
    assert publish(floor, program, *shifts, seen=tried["fingerprint"]).json()["added"] == 4
    holders = [line.partition(":")[0] for line in floor.roster()]
    assert holders == ["Maria Lopez", "Denise Carter", "Linh Nguyễn", "Vacant"]
    assert publish(floor, program, *shifts).json()["changes"] == []


def test_a_swap_is_kept_and_a_change_to_it_is_a_conflict_to_answer(floor, program):
    publish(floor, program, shift(floor, floor.maria))
    floor.browser(floor.maria).post(f"/shifts/{floor.unit.shifts.get().pk}/post/")
    floor.claim(floor.denise, floor.unit.postings.get())
    assert publish(floor, program, shift(floor, floor.maria)).json()["changes"] == []
    moved = shift(floor, floor.maria, hours="09:00-21:00")

    refused = publish(floor, program, moved)

    [question] = refused.json()["errors"]
    assert (refused.status_code, question["code"]) == (409, "conflict")
    assert floor.roster()[0].startswith("Denise Carter")
    answer = {question["field"].removeprefix("conflicts."): "file"}
    assert publish(floor, program, moved, conflicts=answer).status_code == 200
    assert floor.roster() == ["Maria Lopez: Wed Mar 3 9a – 9p"]


def test_a_dry_run_that_no_longer_holds_publishes_nothing(floor, program):
    seen = publish(floor, program, shift(floor, floor.maria), dry_run=True).json()["fingerprint"]

    response = publish(floor, program, shift(floor, floor.denise), seen=seen)

    assert (response.status_code, floor.roster()) == (409, [])


@pytest.mark.parametrize(
    ("wrong", "field", "says"),
    [
        ({"name": "Ann Lee", "person_id": None}, "shifts.1", "“Ann Lee” is not on"),
        ({"name": "A\0"}, "shifts.1.name", "should match"),
        ({"start": "2027-03-04T07:00:00"}, "shifts.1.start", "timezone"),
        ({"start": "2027-03-04T07:00:01Z"}, "shifts.1.start", "whole minute"),
        ({"end": "2027-03-04T07:00:00Z"}, "shifts.1", ""),
        ({"end": "2027-03-09T07:00:00Z"}, "shifts.1", ""),
        ({"personid": 1}, "shifts.1.personid", "not permitted"),
    ],
)
def test_one_bad_shift_is_named_and_nothing_is_published(floor, program, wrong, field, says):
    shifts = shift(floor, floor.maria), shift(floor, floor.denise, THU) | wrong

    response = publish(floor, program, *shifts)

    [fault] = response.json()["errors"]
    assert (response.status_code, fault["field"], floor.roster()) == (422, field, [])
    assert says in fault["message"]


def test_a_shift_outside_the_days_that_it_speaks_for_is_refused(floor, program):
    response = publish(floor, program, shift(floor, floor.maria, FRI), to=str(THU))

    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, "shifts.0")


@pytest.mark.logs_errors
def test_a_body_that_is_unreadable_or_too_large_is_refused(floor, program):
    url = f"/api/v1/units/{floor.unit.pk}/roster"

    bodies = [b"{", b"\xff", b"[" * 100_000, b" " * 3_000_000]
    answers = [program.generic("POST", url, body, "application/json") for body in bodies]

    assert [answer.status_code for answer in answers] == [400, 400, 400, 413]
    assert "2,621,440 bytes" in answers[-1].json()["errors"][0]["message"]


def test_a_reading_token_cannot_write(floor):
    floor.shift(floor.maria)
    reader = floor.program()

    assert publish(floor, reader, dry_run=True).status_code == 403
    assert acknowledge(floor, reader, latest_change(floor, reader)).status_code == 403


def latest_change(floor, program):
    return program.read(f"/api/v1/units/{floor.unit.pk}/changes")["items"][-1]["id"]


def acknowledge(floor, program, change_id):
    return program.send(f"/api/v1/units/{floor.unit.pk}/changes/{change_id}/entered")


def to_enter(floor):
    return [
        [line.person.name for line in difference.lines] for difference in still_to_enter(floor.unit)
    ]


def test_an_acknowledgment_records_only_what_its_change_described(floor, program):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    first = latest_change(floor, program)
    floor.wait(hours=1)
    floor.browser(floor.denise).post(f"/shifts/{posting.shift_id}/post/")
    floor.claim(floor.linh, floor.unit.postings.latest("pk"))
    assert to_enter(floor) == [["Maria Lopez", "Linh Nguyễn"]]

    assert acknowledge(floor, program, first).status_code == 204
    assert to_enter(floor) == [["Denise Carter", "Linh Nguyễn"]]

    acknowledge(floor, program, latest_change(floor, program))
    acknowledge(floor, program, first)
    assert to_enter(floor) == []


def test_acknowledging_a_part_that_was_undone_leaves_the_undo_to_enter(floor, program):
    posting = floor.post(floor.maria)
    claim = floor.claim(floor.denise, posting, part=floor.span(WED, "15:00-19:00"))
    split = latest_change(floor, program)
    floor.undo(floor.denise, claim.posting)

    acknowledge(floor, program, split)

    assert to_enter(floor) == [["Maria Lopez", "Denise Carter", "Maria Lopez"]]
