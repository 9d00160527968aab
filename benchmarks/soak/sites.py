"""HTTP to two sites, as a load balancer would send it: what one fails, the other is asked."""

import itertools
import time
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple

from benchmarks.soak.journal import DATABASE

PATIENCE_SECONDS = 180
NO_ANSWER = 0
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Answer(NamedTuple):
    status_code: int
    headers: object
    text: str

    @property
    def trace(self):
        return self.headers["X-Request-ID"]

    @property
    def is_a_failure(self):
        return self.status_code == NO_ANSWER or self.status_code >= 500


class Unanswered(Exception):
    pass


class Sites:
    def __init__(self, ports, journal):
        self.ports, self.journal = itertools.cycle(ports), journal

    def ask(self, method, path, body=None, headers=None):
        """Sends the very same request until it is answered, as the error page says is safe."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            answer, is_a_fault = self._try(method, path, body, headers)
            if is_a_fault:
                break
            if not answer.is_a_failure:
                return answer
            time.sleep(0.2)
        raise Unanswered(f"{method} {path} was never answered")

    def ask_once(self, method, path, body=None, headers=None):
        return self._try(method, path, body, headers)[0]

    def _try(self, method, path, body, headers):
        port, began = next(self.ports), time.time()
        answer = send(port, method, path, body, headers)
        if not answer.is_a_failure:
            return answer, False
        if self.journal.was_out(DATABASE, port, since=began, until=time.time()):
            self.journal.unanswered[answer.status_code or "no answer"] += 1
            return answer, False
        what = answer.status_code or answer.text
        self.journal.faults.append(f"{method} {path} got {what} outside any outage")
        return answer, True


def send(port, method, path, body=None, headers=None):
    connection = HTTPConnection("127.0.0.1", port, timeout=90)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read().decode())
    except (OSError, HTTPException) as error:
        return Answer(NO_ANSWER, {}, repr(error))
    finally:
        connection.close()
