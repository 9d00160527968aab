from datetime import UTC, datetime

from notifications.models import QueuedJob
from notifications.outbox import drop_routine_texts
from notifications.queue.timers import Timer, arm, disarm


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
    drop_routine_texts("shift:1")

    assert QueuedJob.objects.get().execute_after.year == 2028
