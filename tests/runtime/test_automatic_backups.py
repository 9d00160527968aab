import errno
import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest

from notifications.queue.registry import all_jobs
from shiftswap.runtime import archives
from shiftswap.runtime.doctor import CheckFailed, check_backups
from tests.api.test_metrics import scrape
from tests.support.floor import TUE, WED
from tests.support.together import together

RUN = "back_up_if_due"


@pytest.fixture
def folder(settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"
    return settings.BACKUP_DIR


@pytest.fixture
def dumps(folder, monkeypatch):
    """The schedule is tested with a stand-in for pg_dump. Set `error` to make it fail midway."""
    state = SimpleNamespace(count=0, error=None, unrestorable="")

    def dump(file, *options):
        state.count += 1
        file.write_bytes(b"PGDMP")
        if state.error:
            raise state.error

    monkeypatch.setattr(archives, "dump", dump)
    monkeypatch.setattr("shiftswap.runtime.backups.why_unrestorable", lambda _: state.unrestorable)
    return state


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_with_no_settings_a_backup_is_made_that_restores(installation, empty):
    del installation.environment["SHIFTSWAP_BACKUP_DIR"]
    folder = installation.folder / "backups"
    installation.serve("--no-worker", "--processes", 1)
    installation.open_floor(nurses=2, shifts=3)
    assert "FAIL  Backups: No backup has been made" in installation.run("doctor", succeeds=False)

    installation.start("worker")
    installation.start("worker")
    installation.wait_for_worker()

    assert "ok    Backups: The last backup was made" in installation.run("doctor")
    [backup] = folder.iterdir()
    assert (folder.stat().st_mode & 0o777, backup.stat().st_mode & 0o777) == (0o700, 0o600)
    assert "Restored 2 people and 3 shifts" in empty.run("restore", backup)


def test_one_is_made_at_once_with_the_first_schedule_and_each_night(floor, folder, dumps):
    floor.work(RUN, RUN)
    floor.wait(minutes=5)
    floor.shift(floor.maria)
    floor.work(RUN, RUN)
    for moment in [floor.at(TUE, "02:59"), floor.at(TUE, "03:00"), floor.at(WED, "02:00")]:
        floor.set_clock(moment)
        floor.work(RUN)

    assert names_in(folder) == [
        "shiftswap-2027-03-01-140000Z.dump",
        "shiftswap-2027-03-01-140500Z.dump",
        "shiftswap-2027-03-02-080000Z.dump",
    ]


def test_each_is_kept_for_14_days_and_no_other_file_is_touched(floor, folder, dumps):
    folder.mkdir()
    (folder / "shiftswap-2020-01-01.dump").write_text("An operator's own")
    (folder / ".automatic-left-by-a-crash").mkdir()
    floor.shift(floor.maria)

    for day in range(17):
        floor.set_clock(floor.at(TUE + timedelta(days=day), "03:00"))
        floor.work(RUN)

    names = names_in(folder)
    assert names[:2] == ["shiftswap-2020-01-01.dump", "shiftswap-2027-03-04-080000Z.dump"]
    assert len(names) == 1 + 15


def test_backups_of_an_empty_database_never_push_out_real_ones(floor, folder, dumps):
    folder.mkdir()
    (real := folder / "shiftswap-2026-01-01-080000Z.dump").write_bytes(b"PGDMP")

    floor.work(RUN)

    assert real.exists()


@pytest.mark.logs_errors
@pytest.mark.parametrize(
    ("fault", "cause"),
    [("fills", "No space left"), ("is nearly full", "too little room"), ("bad", "bad index")],
)
def test_a_failure_keeps_the_older_ones_shows_everywhere_and_is_retried(
    floor, folder, dumps, monkeypatch, fault, cause
):
    floor.shift(floor.maria)
    floor.work(RUN)
    [old] = folder.iterdir()
    floor.wait(days=20)
    administrator = floor.browser(floor.supervisor(level="admin"))
    with monkeypatch.context() as patch:
        if fault == "fills":
            patch.setattr(dumps, "error", OSError(errno.ENOSPC, "No space left on device"))
        elif fault == "is nearly full":
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
        else:
            patch.setattr(dumps, "unrestorable", "It has a bad index.")
        floor.work(RUN, RUN)

    assert set(names_in(folder)) - {"unchecked.dump"} == {old.name}
    assert dumps.count <= 2
    assert cause in administrator.read("/house/")
    assert "Backups are failing" in floor.browser(floor.pat).read("/manage/")
    with pytest.raises(CheckFailed, match=cause):
        check_backups()
    metrics = scrape(floor.program())
    assert (metrics["backup_failing"], metrics["backup_age_seconds"]) == (1, 20 * 24 * 3600)

    floor.wait(minutes=5)
    floor.work(RUN)

    assert names_in(folder) == ["shiftswap-2027-03-21-140500Z.dump"]
    assert "The last backup was made just now" in administrator.read("/house/")
    assert "Backups" not in floor.browser(floor.pat).read("/manage/")
    assert scrape(floor.program())["backup_failing"] == 0


def test_another_is_made_at_once_if_the_last_is_not_in_the_folder(floor, folder, dumps, settings):
    floor.work(RUN)
    shutil.rmtree(folder)
    floor.work(RUN, RUN)
    settings.BACKUP_DIR = moved = folder.with_name("elsewhere")
    floor.work(RUN, RUN)

    assert (dumps.count, len(names_in(folder)), len(names_in(moved))) == (3, 1, 1)


def test_a_backup_that_is_overdue_counts_as_failing(floor, dumps):
    floor.work(RUN)
    floor.set_clock(floor.at(WED, "09:00"))

    with pytest.raises(CheckFailed, match="2 days ago"):
        check_backups()


def test_several_workers_make_one(committed_floor, dumps):
    together(*[all_jobs()[RUN].run] * 4)

    assert dumps.count == 1


def test_off_makes_none_and_says_so(floor, dumps, settings):
    settings.BACKUP_DIR = None

    floor.work(RUN)

    assert dumps.count == 0
    assert "Automatic backups are off" in floor.browser(floor.supervisor(level="admin")).read(
        "/house/"
    )
