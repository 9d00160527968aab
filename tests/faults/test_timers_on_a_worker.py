import random

import pytest

from tests.support import alarm_clock
from tests.support.alarm_clock import rings, set_alarms
from tests.support.installation import eventually


@pytest.fixture
def installation(installation):
    installation.environment |= alarm_clock.ENVIRONMENT
    with installation.database.in_use():
        yield installation


def test_timers_missed_in_an_outage_run_afterwards_oldest_first(installation):
    missed = random.Random(1).sample(range(-86_400, 0), 100)
    set_alarms(installation, [*missed, 3600])

    installation.start("worker")

    eventually(lambda: len(rings(installation)) >= len(missed))
    due_times = [due for due, _ in rings(installation)]
    assert due_times == sorted(set(due_times))
    assert len(due_times) == len(missed)


def test_a_job_that_raises_runs_again_until_it_works(installation):
    jam = installation.folder / "jammed"
    jam.touch()
    set_alarms(installation, [0])

    installation.start("worker")
    eventually(lambda: installation.log.count("The bell is jammed") >= 2)
    assert rings(installation) == []
    jam.unlink()

    assert len(eventually(lambda: rings(installation))) == 1


def test_a_job_of_another_version_is_parked_and_shown_until_a_worker_knows_it(installation):
    set_alarms(installation, [0])
    knows_no_alarms = {"DJANGO_SETTINGS_MODULE": "shiftswap.settings"}

    older = installation.start("worker", **knows_no_alarms)

    parked = "SELECT attempts FROM pgqueuer WHERE status = 'failed'"
    assert eventually(lambda: installation.query(parked)) == [(0,)]
    installation.wait_for_worker()
    assert "parked: ring" in installation.run("doctor", succeeds=False, **knows_no_alarms)
    installation.stop(older)
    assert installation.log.count("unknown name") == 1

    installation.start("worker")

    assert len(eventually(lambda: rings(installation))) == 1


def test_a_job_that_the_database_has_lost_does_not_start_after_the_outage(installation):
    muffled = installation.folder / "muffled"
    muffled.touch()
    set_alarms(installation, [-2, -1])
    installation.start("worker")
    picked = "SELECT id FROM pgqueuer WHERE status = 'picked' AND entrypoint = 'timers'"
    eventually(lambda: len(installation.query(picked)) == 2)
    installation.wait_for_worker()

    installation.query("DELETE FROM pgqueuer WHERE entrypoint = 'timers'")  # as a failover might
    installation.crash_database()
    eventually(lambda: "worker will reconnect" in installation.log)
    muffled.unlink()
    eventually(lambda: installation.query("SELECT 1"))
    set_alarms(installation, [0])

    eventually(lambda: len(rings(installation)) >= 2)
    (under_way, _), (next_to_ring, _) = rings(installation)[:2]
    assert next_to_ring > under_way + 1.5
