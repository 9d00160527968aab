from typing import Any

from django.core.management.commands import migrate
from django.db import connection, transaction


class Command(migrate.Command):
    help = "Bring the database up to date. If any step fails, none is kept."

    def handle(self, *arguments: Any, **options: Any) -> None:
        with transaction.atomic():
            with connection.cursor() as cursor:
                # A table cannot be altered while checks of its rows are put off.
                cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
            super().handle(*arguments, **options)
