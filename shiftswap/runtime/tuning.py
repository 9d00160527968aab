import gc
import sys


def collect_garbage_rarely() -> None:
    """By default the collector runs hundreds of times while code loads, and many times a page."""
    gc.set_threshold(20_000)


def settle_in() -> None:
    """For a process that has loaded its code, and will now run for long on several threads."""
    gc.freeze()  # the collector need never look through what is loaded by now


def take_short_turns() -> None:
    """A request gives way at each query. It should not then wait 5 ms, lock in hand, for its turn.

    Not for a worker, whose many threads would spend a tenth of their time changing over.
    """
    sys.setswitchinterval(0.0005)
