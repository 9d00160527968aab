"""Nurses turn push notifications on and off. Each action returns its outcome."""

import time

from benchmarks.soak.actions import floor
from benchmarks.soak.journal import DONE
from benchmarks.soak.staff import Person
from benchmarks.soak.turn import Turn, unless_busy

MOST_SUBSCRIPTIONS = 10
SUBSCRIPTIONS = """
SELECT subscription.id, person_id FROM notifications_subscription subscription
JOIN staff_membership ON owner = 'person:' || person_id
WHERE unit_id = %(unit)s AND left_at IS NULL
"""
ADDRESS = "SELECT 'push:' || id FROM notifications_subscription WHERE endpoint = %(endpoint)s"
TEXT_CHOICES = """
SELECT daily_offer_cap, to_char(quiet_from, 'HH24:MI') AS quiet_from,
  to_char(quiet_until, 'HH24:MI') AS quiet_until FROM staff_person WHERE id = %(person)s
"""


def turn_on(turn: Turn) -> str:
    """Some add a second browser, and half choose to get offers by push in place of texts."""
    with unless_busy(turn.deployment.changing_people):
        floor.require_fewer(turn, SUBSCRIPTIONS, than=MOST_SUBSCRIPTIONS)
        is_second = turn.chance(0.2)
        nurse = turn.person(turn.choose(SUBSCRIPTIONS).person_id) if is_second else turn.nurse()
        browser = turn.deployment.browsers.new_browser(nurse.id, turn.dice.random())
        outcome = turn.tap(
            nurse, "/me/push/", browser.subscription, done="You turned on", makes_history=False
        )
        for (address,) in turn.rows(ADDRESS, endpoint=browser.subscription["endpoint"]):
            browser.address, browser.subscribed_at = address, time.time()
        if turn.chance(0.5):
            _choose_push_in_place(turn, nurse)
        return outcome


def _choose_push_in_place(turn: Turn, nurse: Person) -> None:
    [choices] = turn.rows(TEXT_CHOICES, person=nurse.id)
    fields = choices._asdict() | {"wants_offers": "on", "push_in_place": "on"}
    turn.tap(nurse, "/me/", fields, done="Saved", makes_history=False)


def turn_off(turn: Turn) -> str:
    with unless_busy(turn.deployment.changing_people):
        nurse = turn.person(turn.choose(SUBSCRIPTIONS).person_id)
        turn.deployment.browsers.note_unsubscribed(nurse.id)
        turn.post(nurse, "/me/push/off/", {"everywhere": 1})
        is_on = turn.count(SUBSCRIPTIONS + " AND person_id = %(person)s", person=nurse.id)
        return "still on" if is_on else DONE
