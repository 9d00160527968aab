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

NIGHTLY_AT = time(3)  # on the first unit's clock
KEPT_FOR = timedelta(days=14)
RETRY_AFTER = timedelta(minutes=5)
OVERDUE_AFTER = timedelta(hours=26)
# The database may share the disk, so a backup must never take the last of it.
SPARE_BYTES = 100_000_000
FILE_NAME = "shiftswap-%Y-%m-%d-%H%M%SZ.dump"
# The latest one that failed its check. It may still be better than nothing.
UNCHECKED = "unchecked.dump"
_DRAFTS = ".automatic-"
_LOCK = 0x4241_434B


@dataclass(frozen=True)
class BackupStatus:
    now: datetime
    last_good: Backup | None
    failure: str  # of the latest try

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
            if _is_due(folder, now := database_now()):  # or another worker has just made it
                _back_up_and_record(folder, now)


def _is_due(folder: Path, now: datetime) -> bool:
    if not (last := Backup.objects.order_by("pk").last()):
        return True
    if last.failure:
        return now >= last.at + RETRY_AFTER
    if not last.has_shifts and Shift.objects.exists():
        return True
    # The files are checked too, since they may have been deleted, or the folder changed.
    night = _last_night(now)
    try:
        return last.at < night or all(made_at < night for made_at in _kept_in(folder).values())
    except OSError:
        return True


def _last_night(now: datetime) -> datetime:
    clock = (Unit.objects.first() or Unit(timezone="UTC")).clock
    today = clock.date_of(now)
    nights = (clock.instant(day, NIGHTLY_AT) for day in (today, today - timedelta(days=1)))
    return next(night for night in nights if night <= now)


def _back_up_and_record(folder: Path, now: datetime) -> None:
    file = folder / now.astimezone(UTC).strftime(FILE_NAME)
    backup = Backup(at=now, file=str(file), has_shifts=Shift.objects.exists())
    try:
        _write(file)
        # An empty database may be the wrong one, or a stand-in for one that was lost.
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
    # Only the latest try and the last good one are ever read.
    outdated = Backup.objects.exclude(pk=backup.pk)
    (outdated.exclude(failure="") if backup.failure else outdated).delete()


def _write(file: Path) -> None:
    """The file gets its name only once it is whole and checked."""
    folder = file.parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{_DRAFTS}*"):
        shutil.rmtree(abandoned)
    largest = max((kept.stat().st_size for kept in _kept_in(folder)), default=0)
    if shutil.disk_usage(folder).free < largest + SPARE_BYTES:
        raise Refusal(Code.LIMIT, f"The disk that holds {folder} has too little room.")
    with tempfile.TemporaryDirectory(dir=folder, prefix=_DRAFTS) as drafts:
        draft = backups.dump_into(Path(drafts))
        if trouble := backups.why_unrestorable(draft):
            draft.replace(folder / UNCHECKED)
            raise Refusal(Code.FAILED, f"It could not be restored here. {trouble}")
        draft.replace(file)
    (folder / UNCHECKED).unlink(missing_ok=True)


def _kept_in(folder: Path) -> dict[Path, datetime]:
    """Return each automatic backup with when it was made. Other files are not ours to touch."""
    found = {}
    for file in folder.iterdir():
        with suppress(ValueError):
            found[file] = datetime.strptime(file.name, FILE_NAME).replace(tzinfo=UTC)
    return found


def _delete_made_before(cutoff: datetime, folder: Path) -> None:
    for file, made_at in _kept_in(folder).items():
        if made_at < cutoff:
            file.unlink()
