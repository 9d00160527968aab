from typing import Any

from django.core.management.commands import migrate
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from claims.swaps.moves.pieces import free_to_join, rejoin_all, repost_unrequested_hours

REJOIN_MIGRATION = ("claims", "0003_hours_on_offer")


class Command(migrate.Command):
    help = "Bring the database up to date. If any step fails, none is kept."

    def handle(self, *arguments: Any, **options: Any) -> None:
        with transaction.atomic():
            with connection.cursor() as cursor:
                # A table cannot be altered while constraint checks on its rows are deferred.
                cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
            needs_rejoining = (
                REJOIN_MIGRATION not in MigrationRecorder(connection).applied_migrations()
            )
            super().handle(*arguments, **options)
            executor = MigrationExecutor(connection)
            if needs_rejoining and not executor.migration_plan(executor.loader.graph.leaf_nodes()):
                # These steps set timers and record events, so they need the current code and
                # cannot run inside a migration.
                repost_unrequested_hours()
                rejoin_all(free_to_join())
