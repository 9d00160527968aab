"""A floor that many tests share is arranged once, by the real actions. Each test gets a copy."""

import pickle

from django.core.cache import caches
from django.db import connection

from notifications.database import database_now
from tests.support.floor import Floor

FILLED_BY_MIGRATIONS = {
    "auth_permission",
    "django_content_type",
    "django_migrations",
    "runtime_timeline",
}
_arrangements = {}


class Recording:
    """Sequences do not roll back, so no later row can take one of the recorded ids."""

    def __init__(self, floor):
        self.now, self.statements = database_now(), statements_for_every_row()
        self.attributes = pickle.dumps(vars(floor) | {"twilio": None, "traveler": None})

    def floor(self, twilio, traveler):
        with connection.cursor() as cursor:
            cursor.execute(self.statements)
        caches["local"].clear()  # its keys hold ids, which are the same in every test
        floor = Floor.__new__(Floor)
        vars(floor).update(pickle.loads(self.attributes), twilio=twilio, traveler=traveler)
        floor.set_clock(self.now)
        return floor


def arranged(floor, arrange):
    """Leave an untouched floor as `arrange(floor)` does, and return that call's result."""
    if arrange not in _arrangements:
        _arrangements[arrange] = pickle.dumps(arrange(floor)), Recording(floor)
        floor.twilio.messages.clear()
    result, recording = _arrangements[arrange]
    vars(floor).update(vars(recording.floor(floor.twilio, floor.traveler)))
    return pickle.loads(result)


def statements_for_every_row():
    """As on a replica, no trigger fires, so the rows can be replaced in any order."""
    tables = set(connection.introspection.table_names()) - FILLED_BY_MIGRATIONS
    statements = ["SET LOCAL session_replication_role = replica"]
    with connection.cursor() as cursor:
        for table in sorted(tables):
            cursor.execute(f"SELECT quote_literal(array_agg(stored)) FROM {table} stored")
            if rows := cursor.fetchone()[0]:
                statements.append(f"DELETE FROM {table}")
                statements.append(f"INSERT INTO {table} SELECT * FROM unnest({rows}::{table}[])")
    return ";".join([*statements, "SET LOCAL session_replication_role = origin"])
