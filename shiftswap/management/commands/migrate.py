from typing import Any

from django.core.management.commands import migrate
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from claims.swaps.pieces import free_to_join, rejoin_all, release_what_requests_hold

PIECES_REJOIN = ("claims", "0003_hours_on_offer")


class Command(migrate.Command):
    help = "Bring the database up to date. If any step fails, none is kept."

    def handle(self, *arguments: Any, **options: Any) -> None:
        with transaction.atomic():
            with connection.cursor() as cursor:
                # A table cannot be altered while checks of its rows are put off.
                cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
            was_cut = PIECES_REJOIN not in MigrationRecorder(connection).applied_migrations()
            super().handle(*arguments, **options)
            executor = MigrationExecutor(connection)
            if was_cut and not executor.migration_plan(executor.loader.graph.leaf_nodes()):
                # These arm timers and record events, which only today's code can do.
                release_what_requests_hold()
                rejoin_all(free_to_join())
