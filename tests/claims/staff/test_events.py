from claims.staff.events import Kind
from claims.staff.models import Event, Person
from claims.staff.sentences import SENTENCES
from claims.staff.units import change_unit
from claims.swaps.trades.actions import accept_trade, propose_trade
from tests.support.floor import FRI, WED


def test_every_kind_that_is_still_written_has_a_sentence():
    assert set(Kind) - SENTENCES.keys() == {Kind.SPLIT, Kind.TRADED_BACK}


def test_a_move_is_one_event_that_holds_its_people_and_hours(floor):
    posting, afternoon = floor.post(floor.maria), floor.span(WED, "15:00-19:00")
    before = Event.objects.count()

    floor.claim(floor.denise, posting, part=afternoon)

    [event] = Event.objects.order_by("pk")[before:]
    assert (event.kind, event.giver, event.taker) == (Kind.CLAIMED, floor.maria, floor.denise)
    assert (event.unit, event.starts_at, event.ends_at) == (floor.unit, *afternoon)
    assert set(event.shift_ids) == {shift.pk for shift in floor.unit.shifts.all()}
    assert event.sentence == (
        "Denise Carter took Wed Mar 3 3p – 7p from Maria Lopez. The rest, Wed Mar 3 7a – 3p, "
        "stays Maria Lopez's. Wed Mar 3 7a – 3p is still posted."
    )


def test_a_trade_is_one_event_on_both_its_shifts(floor):
    mine, theirs = floor.shift(floor.maria, WED), floor.shift(floor.denise, FRI)
    trade = propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)

    accept_trade(by=floor.denise, trade=trade)

    says = "Maria Lopez traded Wed Mar 3 7a – 7p for Denise Carter's Fri Mar 5 7a – 7p."
    for path in [f"/shifts/{mine.pk}/", f"/shifts/{theirs.pk}/", floor.url("history/")]:
        assert floor.browser(floor.grace).read(path).count(says) == 1


def test_a_sentence_follows_the_units_clock_and_the_current_name(floor):
    floor.claim(floor.denise, floor.post(floor.maria))
    change_unit(by=floor.pat, unit=floor.unit, settings={"clock_24h": True})
    Person.objects.filter(pk=floor.denise.pk).update(name="Denise Hall")

    for name in ["Carter", "Hall"]:
        page = floor.browser(floor.grace).read(floor.url(f"history/?q=took+{name}"))
        assert "Denise Hall took Wed Mar 3 07:00 – 19:00 from Maria Lopez." in page
