import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from claims.staff.refusals import Refusal


def together(*actions):
    """Runs them at once, each on its own connection. Returns each one's result or Refusal."""
    gate = threading.Barrier(len(actions))

    def run(action):
        try:
            connection.ensure_connection()
            gate.wait(30)
            return action()
        except Refusal as refusal:
            return refusal
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as threads:
        return list(threads.map(run, actions))


def refusals(results):
    return [str(result) for result in results if isinstance(result, Refusal)]


def someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0]
