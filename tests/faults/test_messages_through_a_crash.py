import threading
from collections import Counter

from tests.faults.storm import SKIP_THE_WAITS
from tests.faults.test_bids_through_a_crash import LONG_DEAD
from tests.support.installation import eventually, phone_number
from tests.support.twilio import ACCEPT, Behavior

ABANDON = "UPDATE notifications_attempt SET check_at = now() WHERE status = 0"
IN_THREE_HOURS = """
UPDATE roster_shift SET starts_at = now() + interval '3 h', ends_at = now() + interval '9 h',
    busy_until = now() + interval '9 h', workday = (now() AT TIME ZONE 'America/New_York')::date
"""
SENT = "SELECT id FROM notifications_message WHERE kind = 'message' AND status ~ 'sent|delivered'"


def test_a_message_reaches_60_people_once_and_a_call_off_outlives_the_worker(installation, twilio):
    installation.serve("--no-worker", "--processes", 1)
    installation.open_floor(nurses=60, shifts=1)
    installation.query(IN_THREE_HOURS)
    installation.query("UPDATE staff_membership SET access = 2 WHERE person_id = 2")
    installation.run("send_message", "Snow tomorrow.", "--unit", "4 West", "--urgent")
    # The worker dies with two calls under way. Twilio took one of those texts, and not the other.
    stuck, killed = threading.Semaphore(0), threading.Event()

    def hang(_):
        stuck.release()
        killed.wait(60)

    hanging = [Behavior(takes_it=took, status=None, meanwhile=hang) for took in (True, False)]
    twilio.will(*[ACCEPT] * 20, *hanging)
    worker = installation.start("worker")
    assert all(stuck.acquire(timeout=60) for _ in hanging)
    installation.kill(worker)
    killed.set()
    twilio.forward(twilio.receive(phone_number(0), "SICK"), installation.url)

    installation.query(f"{LONG_DEAD}; {ABANDON}")
    installation.start("worker")

    def all_are_sent():
        installation.query(SKIP_THE_WAITS)
        return len(installation.query(SENT)) == 60

    eventually(all_are_sent)
    reached = Counter(sms.to for sms in twilio.sent if "Snow tomorrow." in sms.body)
    assert reached == dict.fromkeys(map(phone_number, range(60)), 1)
    eventually(lambda: [sms for sms in twilio.sent if "Reply APPROVE" in sms.body])
    assert installation.roster()[0]["name"] == "Nurse 0"
    assert not [sms for sms in twilio.sent if "accepted" in sms.body]
