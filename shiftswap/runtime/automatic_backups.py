"""Workers make a backup soon after the first start, with the first schedule, and every night."""

import logging
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from django.conf import settings
from django.utils.timesince import timesince

from claims.roster.models import Shift
from claims.staff.models import Unit
from claims.staff.refusals import Code, Refusal
from notifications.database import advisory_lock, database_now
from notifications.queue.timers import chore
from shiftswap.runtime import backups
from shiftswap.runtime.models import Backup

log = logging.getLogger(__name__)

NIGHTLY_AT = time(3)  # in the first unit's time zone
KEPT_FOR = timedelta(days=14)
RETRY_AFTER = timedelta(minutes=5)
OVERDUE_AFTER = timedelta(hours=26)
# The database may share the disk, so a backup must never use the last of the space.
SPARE_BYTES = 100_000_000
FILE_NAME = "shiftswap-%Y-%m-%d-%H%M%SZ.dump"
# The latest backup that failed its check is kept, since it may still be better than nothing.
UNCHECKED_FILE_NAME = "unchecked.dump"
_DRAFT_PREFIX = ".automatic-"
_LOCK = 0x4241_434B


@dataclass(frozen=True)
class BackupStatus:
    now: datetime
    last_good: Backup | None
    failure: str  # why the latest try failed, or empty

    @property
    def is_on(self) -> bool:
        return settings.BACKUP_DIR is not None

    @property
    def age(self) -> timedelta | None:
        return self.now - self.last_good.at if self.last_good else None

    @property
    def is_failing(self) -> bool:
        return self.is_on and (bool(self.failure) or (self.age or timedelta()) > OVERDUE_AFTER)

    @property
    def summary(self) -> str:
        if not self.is_on:
            return "Automatic backups are off."
        if not self.last_good:
            made = "No backup has been made yet."
        elif self.now - self.last_good.at < timedelta(minutes=1):
            made = "The last backup was made just now."
        else:
            age = " ".join(timesince(self.last_good.at, self.now, depth=1).split())
            made = f"The last backup was made {age} ago."
        return f"{made} The latest try failed: {self.failure}" if self.failure else made


def backup_status(now: datetime) -> BackupStatus:
    tries = list(Backup.objects.order_by("-pk"))
    last_good = next((backup for backup in tries if not backup.failure), None)
    return BackupStatus(now, last_good, tries[0].failure if tries else "")


@chore("back_up_if_due", every=timedelta(seconds=5))
def back_up_if_due() -> None:
    if (folder := settings.BACKUP_DIR) and _is_due(folder, database_now()):
        with advisory_lock(_LOCK):
            if _is_due(folder, now := database_now()):  # Another worker may have just made one.
                _back_up_and_record(folder, now)


def _is_due(folder: Path, now: datetime) -> bool:
    if not (last := Backup.objects.order_by("pk").last()):
        return True
    if last.failure:
        return now >= last.at + RETRY_AFTER
    if not last.has_shifts and Shift.objects.exists():
        return True
    # The files are checked too, since they may have been deleted, or the folder changed.
    night = _last_nightly_time(now)
    try:
        return last.at < night or all(made_at < night for made_at in _backups_in(folder).values())
    except OSError:
        return True


def _last_nightly_time(now: datetime) -> datetime:
    clock = (Unit.objects.first() or Unit(timezone="UTC")).clock
    today = clock.date_of(now)
    nights = (clock.instant(day, NIGHTLY_AT) for day in (today, today - timedelta(days=1)))
    return next(night for night in nights if night <= now)


def _back_up_and_record(folder: Path, now: datetime) -> None:
    file = folder / now.astimezone(UTC).strftime(FILE_NAME)
    backup = Backup(at=now, file=str(file), has_shifts=Shift.objects.exists())
    try:
        _write(file)
        # An empty database may be the wrong database, or a stand-in for a lost one.
        if backup.has_shifts:
            _delete_made_before(now - KEPT_FOR, folder)
    except OSError as error:
        backup.failure = f"{folder} cannot be written: {error.strerror}."
    except Refusal as refusal:
        backup.failure = backups.cause_of(refusal)
    if backup.failure:
        log.error("backup failed", extra={"why": backup.failure})
    else:
        log.info("backup made", extra={"file": backup.file})
    backup.save()
    # Only the latest try and the last good backup are ever read.
    outdated = Backup.objects.exclude(pk=backup.pk)
    (outdated.exclude(failure="") if backup.failure else outdated).delete()


def _write(file: Path) -> None:
    """Write a backup, which gets its final name only after it is complete and checked."""
    folder = file.parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{_DRAFT_PREFIX}*"):
        shutil.rmtree(abandoned)
    largest = max((kept.stat().st_size for kept in _backups_in(folder)), default=0)
    if shutil.disk_usage(folder).free < largest + SPARE_BYTES:
        raise Refusal(Code.LIMIT, f"The disk that holds {folder} has too little room.")
    with tempfile.TemporaryDirectory(dir=folder, prefix=_DRAFT_PREFIX) as drafts:
        draft = backups.dump_into(Path(drafts))
        if trouble := backups.why_unrestorable(draft):
            draft.replace(folder / UNCHECKED_FILE_NAME)
            raise Refusal(Code.FAILED, f"It could not be restored here. {trouble}")
        draft.replace(file)
    (folder / UNCHECKED_FILE_NAME).unlink(missing_ok=True)


def _backups_in(folder: Path) -> dict[Path, datetime]:
    """Return each automatic backup with the time it was made. Other files must be left alone."""
    found = {}
    for file in folder.iterdir():
        with suppress(ValueError):
            found[file] = datetime.strptime(file.name, FILE_NAME).replace(tzinfo=UTC)
    return found


def _delete_made_before(cutoff: datetime, folder: Path) -> None:
    for file, made_at in _backups_in(folder).items():
        if made_at < cutoff:
            file.unlink()
