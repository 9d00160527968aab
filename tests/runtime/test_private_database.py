import subprocess

from tests.support.installation import eventually


def test_commands_share_it_and_the_last_one_out_stops_it(empty):
    first, second = empty.start("worker"), empty.start("worker")
    eventually(lambda: empty.log.count("worker started") == 2)
    started_at = empty.query("SELECT pg_postmaster_start_time()")

    empty.run("add_unit", "4 West", "--timezone", "UTC")
    assert empty.stop(first) == 0
    assert empty.query("SELECT pg_postmaster_start_time()") == started_at
    assert empty.query("SHOW listen_addresses") == [("",)]
    assert empty.query("SHOW fsync") == [("on",)]

    assert empty.stop(second) == 0
    assert not empty.database_is_up


def test_it_starts_after_a_power_failure_though_another_program_has_its_process_id(installation):
    cluster = installation.database.cluster
    with installation.database.in_use():
        left_behind = {
            path: path.read_text().partition("\n")[2]
            for path in [cluster / "postmaster.pid", *cluster.glob(".s.*.lock")]
        }

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=cluster.stat().st_uid) as other:
        for path, details in left_behind.items():
            path.write_text(f"{other.pid}\n{details}")

        with installation.database.in_use():
            assert installation.query("SELECT 1") == [(1,)]
