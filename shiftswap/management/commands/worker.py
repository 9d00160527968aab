import logging
import time
from typing import Any

from django.core.management import BaseCommand
from django.db import OperationalError, connection

from notifications.queue.worker import work
from shiftswap.runtime.schema import bring_up_to_date
from shiftswap.runtime.tuning import freeze_loaded_objects

log = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Send texts and run timers. Any number of workers may run."
    requires_system_checks = []  # checks would load the whole site

    def handle(self, **options: Any) -> None:
        while not _database_is_ready():
            time.sleep(1)
        freeze_loaded_objects()
        work()


def _database_is_ready() -> bool:
    try:
        bring_up_to_date()
    except OperationalError:
        log.warning("waiting for the database")
        return False
    finally:
        connection.close()
    return True
