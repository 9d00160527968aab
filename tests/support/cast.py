"""The floor's cast is gathered once, by the real actions. Each test then gets a copy of it."""

import pickle
from types import SimpleNamespace

from django.core.cache import caches
from django.db import connection, transaction

from notifications.database import database_now
from tests.support.floor import Floor, open_floor

FILLED_BY_MIGRATIONS = {
    "auth_permission",
    "django_content_type",
    "django_migrations",
    "runtime_timeline",
}


class RecordedCast:
    def __init__(self):
        with transaction.atomic(), open_floor(twilio=SimpleNamespace()) as floor:
            self.now, self.inserts = database_now(), inserts_for_every_row()
            self.attributes = pickle.dumps(vars(floor) | {"twilio": None, "traveler": None})
            # Sequences do not roll back, so no later row can take one of these ids.
            transaction.set_rollback(True)

    def floor(self, twilio, traveler):
        with connection.cursor() as cursor:
            cursor.execute(self.inserts)
        caches["local"].clear()  # its keys hold ids, which are the same in every test
        floor = Floor.__new__(Floor)
        vars(floor).update(pickle.loads(self.attributes), twilio=twilio, traveler=traveler)
        floor.set_clock(self.now)
        return floor


def inserts_for_every_row():
    """Django's foreign keys are checked at commit, so the order of the tables does not matter."""
    tables = set(connection.introspection.table_names()) - FILLED_BY_MIGRATIONS
    inserts = []
    with connection.cursor() as cursor:
        for table in sorted(tables):
            cursor.execute(f"SELECT quote_literal(array_agg(stored)) FROM {table} stored")
            if rows := cursor.fetchone()[0]:
                inserts.append(f"INSERT INTO {table} SELECT * FROM unnest({rows}::{table}[])")
    return ";".join(inserts)
