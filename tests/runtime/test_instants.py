"""The quicker way of reading instants gives what Django's own would."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import connection

INSTANTS = [
    datetime(2027, 3, 1, 7, tzinfo=UTC),
    datetime(2027, 3, 1, 7, 0, 0, 120_000, tzinfo=UTC),  # PostgreSQL drops the trailing zeros
    datetime(2027, 3, 1, 7, 0, 0, 1, tzinfo=UTC),
    datetime(2027, 11, 7, 1, 30, fold=1, tzinfo=ZoneInfo("America/Chicago")),
]


@pytest.mark.django_db
@pytest.mark.parametrize("instant", INSTANTS, ids=str)
def test_an_instant_comes_back_whole_and_in_utc(instant):
    with connection.cursor() as cursor:
        cursor.execute("SELECT %s::timestamptz", [instant])
        (read,) = cursor.fetchone()

    assert read == instant.astimezone(UTC)
    assert read.utcoffset() == timedelta(0)
