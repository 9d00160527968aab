"""Makes 9969eb2.dump and 9969eb2.json. It speaks that release's Python, and runs only there.

Copy it into `tests/` in a checkout of 9969eb2, and run `scripts/test tests/make_9969eb2.py`.
"""

import json
from datetime import time
from pathlib import Path

from django.db import connection
from icalendar import Calendar

from claims.actions.posting import post_shift
from claims.actions.trading import accept_trade, propose_trade
from claims.actions.vacating import record_sick_call
from notifications.queue.presence import check_in
from shiftswap.runtime.backups import back_up
from shiftswap.staff.signin.links import issue_link
from shiftswap.staff.units import change_unit
from tests.support.floor import FRI, MON, SAT, SUN, THU, TUE, WED

SECRET_KEY = "made-up key of the 9969eb2 dump"
ROSTER = """\
Name,3/1/2027,3/2/2027,3/3/2027,3/4/2027,3/5/2027,3/6/2027,3/7/2027,3/8/2027,3/9/2027
M Lopez,,,D,,,D,,,D
Denise Carter,,,,N,,,,D,
Linh Nguyễn,,D,,,D,,D,,
Grace Kim,D,,,,,,,,U
Keisha Grant,N,,,,,,,,
Nora New,,,,,,,,,
Omar Farouk,,,,D,,,,,"""


def test_make_it(committed_floor, settings, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "example")
    floor, settings.SECRET_KEY = committed_floor, SECRET_KEY
    nora, omar = floor.hire("Nora New", offers=True), floor.hire("Omar Farouk")
    change_unit(by=floor.pat, unit=floor.unit, settings={"desk_phone": "+12025550198"})
    codes = {"D": "07:00-19:00", "N": "19:00-07:00", "U": "leave"}
    floor.publish(ROSTER, code=codes, name={"M Lopez": "Maria Lopez"}, dates="month-first")
    floor.qualify(floor.grace, "Charge")

    def shift(person, day):
        return person.shifts.get(starts_at__range=floor.span(day, "00:00-23:59"))

    # Two splits: one that stands, and one that was undone and so left two pieces with one holder.
    split = post_shift(by=floor.maria, shift=shift(floor.maria, WED), note="School play.")
    floor.claim(floor.denise, split, part=floor.span(WED, "15:00-19:00"))
    undone = post_shift(by=floor.maria, shift=shift(floor.maria, SAT))
    floor.claim(omar, undone, part=floor.span(SAT, "07:00-11:00"))
    floor.undo(omar, undone)

    def propose(me, my_day, her, her_day):
        return propose_trade(by=me, mine=shift(me, my_day), theirs=shift(her, her_day), asked=her)

    accept_trade(by=omar, trade=propose(floor.linh, FRI, omar, THU))
    floor.wait(minutes=20)
    proposed = propose(floor.linh, SUN, floor.denise, SUN.replace(day=8))
    floor.rules(review_all=True)
    pending = floor.claim(omar, post_shift(by=floor.linh, shift=shift(floor.linh, TUE)))
    floor.rules(review_all=False)
    floor.work("arm_summaries")

    # From here no worker runs, so these texts and timers are still waiting.
    sick = record_sick_call(by=floor.grace, shift=shift(floor.keisha, MON), reason="Fever.")
    fresh = post_shift(by=floor.maria, shift=shift(floor.maria, SUN.replace(day=9)))
    floor.claim(nora, fresh)
    floor.choose(floor.linh, quiet_until=time(6))
    check_in()

    people = [floor.maria, floor.denise, floor.linh, floor.keisha, floor.grace, nora, omar]
    feeds = {one.name: f"/feed/{one.feed_token}/shifts.ics" for one in people}
    charge = floor.browser(floor.grace)
    facts = {
        "secret_key": SECRET_KEY,
        "now": floor.at(MON, "09:20").isoformat(),
        "roster_file": ROSTER,
        "session": floor.browser(floor.denise).cookies["sessionid"].value,
        "link": issue_link(by=floor.pat, member=floor.member(floor.maria)),
        "numbers": {
            "split": split.number,
            "rest": split.rest.get().number,
            "undone": undone.number,
            "sick": sick.number,
            "fresh": fresh.number,
            "request": pending.request_number,
            "trade": proposed.pk,
        },
        "roster": floor.roster(),
        "export": charge.get(floor.url("roster.csv")).text,
        "to_enter": charge.get(floor.url("to-enter.csv")).text,
        "history": list(floor.unit.events.order_by("pk").values_list("summary", flat=True)),
        "calendars": {
            address: [
                [one["uid"], one["sequence"], one.start.isoformat(), one.end.isoformat()]
                for one in Calendar.from_ical(floor.browser().get(address).content).events
            ]
            for address in feeds.values()
        },
    }
    Path("9969eb2.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    with connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA clock CASCADE")
        back_up(Path("9969eb2.dump").absolute())
        cursor.execute("CREATE SCHEMA clock; CREATE TABLE clock.moment (at timestamptz)")
