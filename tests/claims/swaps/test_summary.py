from datetime import date, time, timedelta
from io import StringIO

import pytest
from django.core.management import call_command

from claims.staff.refusals import Code
from claims.staff.units import change_unit
from claims.swaps.trades.actions import propose_trade
from notifications.models import Message
from notifications.trace import tracing
from tests.support.floor import MON, NIGHT, TUE, WED
from tests.support.refusals import refused

DESK = "+13015550100"


@pytest.fixture(autouse=True)
def desk(floor):
    change_unit(by=floor.pat, unit=floor.unit, settings={"desk_phone": DESK})


def by_hand():
    out = StringIO()
    call_command("send_summary", stdout=out)
    return out.getvalue()


def test_it_says_who_is_on_and_what_is_vacant(floor):
    floor.shift(floor.denise, MON)
    floor.post(floor.maria, MON, NIGHT)
    floor.vacancy(TUE)

    by_hand()

    assert floor.text(DESK) == (
        "4 West: Next 24 h: 2 of 3 shifts staffed. 1 posted and not yet taken. "
        "Open: RN Tue Mar 2 7a-7p."
    )


@pytest.mark.parametrize("day", [TUE, date(2027, 3, 14), date(2027, 11, 7)])
def test_it_goes_once_a_local_day_however_it_is_rerun(floor, day):
    floor.set_clock(floor.at(day, "00:00"))
    floor.work("arm_summaries")
    floor.wait_until(floor.at(day, "05:59"))
    assert floor.texts(DESK) == []
    floor.wait(minutes=1)
    assert len(floor.texts(DESK)) == 1

    for pause in [timedelta(hours=5), timedelta(seconds=7)]:
        floor.wait(seconds=pause.total_seconds())
        assert "already sent" in by_hand()
        floor.work("arm_summaries")
    floor.wait_until(floor.at(day, "23:59"))
    assert "already sent" in by_hand()
    assert floor.texts(DESK) == []

    floor.wait_until(floor.at(day + timedelta(days=1), "06:00"))
    assert len(floor.texts(DESK)) == 1


@pytest.mark.parametrize(
    ("day", "at"), [(date(2027, 3, 14), time(2, 30)), (date(2027, 11, 7), time(1, 30))]
)
def test_a_time_that_the_clocks_skip_or_repeat_still_gives_one(floor, day, at):
    change_unit(by=floor.pat, unit=floor.unit, settings={"summary_time": at})
    floor.set_clock(floor.at(day, "00:00"))

    for _ in range(12):
        floor.work("arm_summaries")
        floor.wait(minutes=30)

    assert len(floor.texts(DESK)) == 1


def test_a_new_desk_number_or_time_does_not_bring_a_second_one(floor):
    by_hand()
    settings = {"desk_phone": "+13015550101", "summary_time": time(15)}
    change_unit(by=floor.pat, unit=floor.unit, settings=settings)

    floor.work("arm_summaries")
    floor.wait(hours=10)
    by_hand()

    assert Message.objects.count() == 1


def test_its_story_says_who_started_each_run(floor):
    for starter in ["command send_summary by ops", "command send_summary by cron"]:
        with tracing(starter):
            by_hand()

    story = f"/units/{floor.unit.pk}/texts/{Message.objects.get().pk}/"
    page = floor.browser(floor.grace).read(story)

    assert "Started by command send_summary by ops" in page
    assert "Duplicate avoided: a repeated summary text" in page
    assert "Started by command send_summary by cron" in page


def test_a_unit_with_no_desk_mobile_says_so(floor):
    with refused(Code.UNREACHABLE, naming="5 East", by_command=True):
        call_command("send_summary", unit="5 East")


def test_a_direct_trade_is_not_counted_as_a_posted_shift(floor):
    mine, theirs = floor.shift(floor.maria, MON, NIGHT), floor.shift(floor.denise, WED)
    propose_trade(by=floor.maria, mine=mine, theirs=theirs, asked=floor.denise)

    by_hand()

    assert "posted" not in floor.text(DESK)
    assert not floor.unit.postings.exists()
