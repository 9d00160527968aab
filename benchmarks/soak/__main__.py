import argparse
import random
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import count

from benchmarks.soak import evidence as gathering
from benchmarks.soak import logs, mix, report
from benchmarks.soak.deployment import Deployment
from benchmarks.soak.disruptions import Disruptions
from benchmarks.soak.memory import Memory
from benchmarks.soak.settling import settle
from benchmarks.soak.standby import database_logs
from benchmarks.soak.turn import Turn

PROGRESS_SECONDS, TIDYING_SECONDS = 60, 5


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.soak", description="See docs/soak.md.")
    parser.add_argument("--actions", type=int, default=100_000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--clients", type=int, default=4, help="default: %(default)s")
    parser.add_argument(
        "--skip-waits", action="store_true", help="afterward, do not wait for second tries"
    )
    options = parser.parse_args()
    if min(options.actions, options.clients) < 1:
        parser.error("it takes at least one action and one client")
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it leaves nothing running
    deployment, has_passed = Deployment(), False
    print(f"Seed {options.seed}. The data folder is {deployment.installation.folder}.")
    try:
        has_passed = soak(deployment, options)
    finally:
        deployment.close(keep=not has_passed)
        kept = f"Failed. The data and the logs are kept in {deployment.installation.folder}."
        print(f"\n{'Passed.' if has_passed else kept}")
    sys.exit(0 if has_passed else 1)


def soak(deployment, options):
    deployment.open()
    installation, journal = deployment.installation, deployment.journal
    memory, disruptions = Memory(deployment), Disruptions(deployment, options.seed)
    inspector = Turn(deployment, memory, random.Random(options.seed), "inspection")
    evidence = gathering.begin(inspector)

    seconds = work_through_disruptions(deployment, memory, disruptions, options)
    print("Waiting for the workers to finish.")
    disruptions.unreliable.calm_down()
    settle(deployment, skip_waits=options.skip_waits)
    for server in deployment.servers.values():
        deployment.require_alive(server)
    gathering.complete(evidence, inspector, heard_of=disruptions.unreliable.heard_of)

    gaps = report.print_actions(evidence, seconds) + report.print_disruptions(disruptions, evidence)
    breaches = report.print_promises(evidence)
    faults = [*journal.faults, *logs.faults_in(installation.log, journal)]
    faults += logs.deadlocks_in(database_logs(installation))
    report.print_failures(breaches=breaches, faults=faults, gaps=gaps)
    (installation.folder / "failures.txt").write_text("\n".join([*breaches, *faults, *gaps]))
    (installation.folder / "arrived.txt").write_text(
        "\n".join(f"{sent.at} {sent.to} {sent.text_id} {sent.body}" for sent in evidence.arrived)
    )
    return not (breaches or faults or gaps)


def work_through_disruptions(deployment, memory, disruptions, options):
    """Return how many seconds the actions took."""
    numbers, is_over, began = iter(range(options.actions)), threading.Event(), time.monotonic()
    with ThreadPoolExecutor(options.clients + 1) as pool:
        disrupting = pool.submit(disruptions.run_during, options.actions, is_over)
        disrupting.add_done_callback(lambda done: done.exception() and is_over.set())
        clients = [
            pool.submit(mix.work, deployment, memory, numbers, options.seed, is_over)
            for _ in range(options.clients)
        ]
        try:
            for waited in count(TIDYING_SECONDS, TIDYING_SECONDS):
                if not wait(clients, timeout=TIDYING_SECONDS).not_done:
                    break
                deployment.check_backlog()
                disruptions.unreliable.forget_settled_texts(received=deployment.received_replies())
                if not waited % PROGRESS_SECONDS:
                    print_progress(deployment, time.monotonic() - began)
            seconds = time.monotonic() - began
        finally:
            is_over.set()
    for thread in [disrupting, *clients]:
        thread.result()
    return seconds


def print_progress(deployment, seconds):
    journal, done = deployment.journal, deployment.journal.count
    print(
        f"{seconds / 60:3.0f} min: {done:,} actions, {done / seconds:.1f} a second,"
        f" {len(deployment.twilio.outbound):,} texts sent and {deployment.backlog:,} waiting,"
        f" {journal.disruptions.total()} disruptions, {len(journal.faults)} faults"
    )


main()
