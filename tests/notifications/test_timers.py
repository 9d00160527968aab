import asyncio
import json
from dataclasses import replace
from datetime import UTC, datetime

from django.db import connection

from notifications.models import QueuedJob
from notifications.queue.links import LaneDriver, Listener, connect
from notifications.queue.timers import Lane, Timer, arm, armed_together, disarm
from notifications.queue.worker import NOTIFY_CHANNEL


def timer(year, topic="topic"):
    return Timer("job", {"year": year}, datetime(year, 1, 1, tzinfo=UTC), topic)


def test_the_earlier_a_timer_is_due_the_sooner_it_is_picked_however_far_off(db):
    arm(timer(2207), timer(2027), timer(2072))

    picked = QueuedJob.objects.order_by("-priority")

    assert [job.execute_after.year for job in picked] == [2027, 2072, 2207]


def test_arming_twice_leaves_one_and_disarming_spares_a_topic_that_starts_alike(db):
    arm(timer(2027, "posting:1"), timer(2028, "posting:12"))
    arm(timer(2028, "posting:12"))

    disarm("posting:1")

    assert QueuedJob.objects.get().execute_after.year == 2028


def test_jobs_armed_together_are_queued_in_the_order_of_their_ids(db):
    arm(*(replace(timer(2027), arguments={"id": pk}) for pk in [1000, 998, 999]))

    queued = QueuedJob.objects.order_by("pk")

    assert [job.headers["arguments"]["id"] for job in queued] == [998, 999, 1000]


def test_a_change_wakes_only_its_own_lane_and_any_other_notice_reaches_all(transactional_db):
    heard = {Lane.TIMERS: [], Lane.PUSH: []}

    def arm_and_disarm():
        arm(timer(2027), timer(2028))
        disarm("topic")
        connection.cursor().execute(f"""NOTIFY {NOTIFY_CHANNEL}, '{{"operation": "check"}}'""")
        connection.close()

    async def listen():
        listener = Listener()
        listening = asyncio.create_task(listener.listen(NOTIFY_CHANNEL))
        async with asyncio.timeout(30), await connect() as link:
            for lane, notices in heard.items():
                await LaneDriver(link, listener, lane).add_listener(NOTIFY_CHANNEL, notices.append)
            while not listener.is_listening:
                await asyncio.sleep(0.01)
            await asyncio.to_thread(arm_and_disarm)
            while not heard[Lane.PUSH]:
                await asyncio.sleep(0.01)
        listening.cancel()

    asyncio.run(listen())

    operations = [
        [json.loads(payload)["operation"] for payload in payloads] for payloads in heard.values()
    ]
    assert operations == [["insert", "delete", "check"], ["check"]]


def test_timers_armed_together_take_one_statement_and_can_still_be_disarmed(db):
    with armed_together():
        arm(timer(2027, "posting:1"))
        arm(timer(2028, "posting:2"))
        disarm("posting:1")
        assert not QueuedJob.objects.exists()

    assert QueuedJob.objects.get().execute_after.year == 2028
