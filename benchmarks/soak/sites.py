"""This module sends requests as a load balancer would. If one site fails, it tries the other."""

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
    during: tuple[float, float] = (0, 0)  # when the request was sent and answered

    @property
    def trace(self):
        return self.headers["X-Request-ID"]

    @property
    def is_a_failure(self):
        return self.status_code == NO_ANSWER or self.status_code >= 500


class Unanswered(Exception):
    pass


class Unexpected(Exception):
    def __init__(self, request: str, answer: Answer) -> None:
        where = answer.headers.get("Location", "")
        super().__init__(f"{request} got {answer.status_code} {where}".strip())
        self.status = answer.status_code


class Sites:
    def __init__(self, ports, journal):
        self.ports, self.journal = itertools.cycle(ports), journal

    def ask(self, method, path, body=None, headers=None):
        """Send the same request until it is answered, which the error page says is safe."""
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
    connection, sent_at = HTTPConnection("127.0.0.1", port, timeout=90), time.time()
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        text = response.read().decode()
        return Answer(response.status, response.headers, text, (sent_at, time.time()))
    except (OSError, HTTPException) as error:
        return Answer(NO_ANSWER, {}, repr(error))
    finally:
        connection.close()
