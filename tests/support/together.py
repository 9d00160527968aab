import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from claims.staff.refusals import Refusal


def together(*actions, connected=True):
    """Runs them at once, each on its own connection. Returns each one's result or Refusal.

    If there are more than the pool holds, they cannot all be `connected` before they start.
    """
    gate = threading.Barrier(len(actions))

    def run(action):
        try:
            if connected:
                connection.ensure_connection()
            gate.wait(30)
            return action()
        except Refusal as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as threads:
        return list(threads.map(run, actions))


def interleaved(first, second, *, after):
    """Runs two actions in a fixed order, and returns their results as `together` does.

    The first pauses after its first statement that contains `after`. The second starts then, and
    the first resumes once the second has finished or is waiting for a lock.
    """
    paused, finished = threading.Event(), threading.Event()

    def pause(execute, sql, *arguments):
        result = execute(sql, *arguments)
        if after in sql and not paused.is_set():
            paused.set()
            deadline = time.monotonic() + 30
            while not (finished.wait(0.01) or someone_waits_for_a_lock()):
                assert time.monotonic() < deadline
        return result

    def run_first():
        with connection.execute_wrapper(pause):
            return first()

    def run_second():
        assert paused.wait(30)
        try:
            return second()
        finally:
            finished.set()

    return together(run_first, run_second)


def refusal_codes(results):
    return [refusal.code for refusal in refusals(results)]


def refusals(results):
    return [result for result in results if isinstance(result, Refusal)]


def someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0]
