"""The planner, fed entries with no file behind them."""

from dataclasses import replace

from claims.planning.draft import Draft, Entry
from claims.planning.publish import publish_draft
from claims.staff.people import Details
from claims.staff.refusals import Code
from claims.swaps.postings import post_shift
from tests.support.floor import DAY, FRI, NIGHT, THU, WED
from tests.support.refusals import refused


def entry(floor, person_id, day=WED, hours=DAY):
    return Entry(person_id, *floor.span(day, hours), "rn")


def publish(floor, *entries, **rest):
    listed = {entry.person_id for entry in entries}
    draft = Draft(days={WED, THU}, listed=listed, entries=list(entries), **rest)
    return publish_draft(by=floor.pat, unit=floor.unit, draft=draft)


def test_entries_are_published_with_their_newcomers_and_vacancies(floor):
    nora = Details(name="Nora New", phone=None, role="RN")
    entries = entry(floor, floor.maria.pk), entry(floor, -1, THU), entry(floor, None, THU, NIGHT)

    publish(floor, *entries, newcomers={-1: nora})

    assert floor.roster() == [
        "Maria Lopez: Wed Mar 3 7a – 7p",
        "Nora New: Thu Mar 4 7a – 7p",
        "Vacant: Thu Mar 4 7p – Fri 7a",
    ]
    assert {shift.role.name for shift in floor.unit.shifts.all()} == {"RN"}


def test_entries_and_files_revise_each_other_and_keep_the_floors_swaps(floor):
    floor.publish("name,date,start,end\nMaria Lopez,2027-03-03,7a,7p\nMaria Lopez,2027-03-04,7a,7p")
    floor.claim(floor.denise, post_shift(by=floor.maria, shift=floor.maria.shifts.earliest("pk")))

    publish(floor, entry(floor, floor.maria.pk), entry(floor, floor.maria.pk, THU, NIGHT))

    assert floor.roster() == [
        "Denise Carter: Wed Mar 3 7a – 7p",
        "Maria Lopez: Thu Mar 4 7p – Fri 7a",
    ]


def test_entries_that_cannot_be_right_are_refused_whatever_made_them(floor):
    good = entry(floor, floor.maria.pk)
    for bad, code, facts in [
        (
            entry(floor, floor.maria.pk, WED, "11:00-23:00"),
            Code.UNSETTLED,
            ["11a – 11p", "Wed Mar 3 7a"],
        ),
        (entry(floor, floor.outsider.pk), Code.NOT_ON_STAFF, "4 West"),
        (entry(floor, floor.denise.pk, FRI), Code.UNSETTLED, "does not cover"),
        (replace(good, ends_at=good.starts_at), Code.UNSETTLED, "end"),
        (replace(good, role=" "), Code.UNSETTLED, "role"),
    ]:
        with refused(code, naming=facts):
            publish(floor, good, bad)

    assert floor.roster() == []
