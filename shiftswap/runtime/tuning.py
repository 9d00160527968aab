"""These functions tune the Python interpreter for long-running processes."""

import gc
import sys
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


def collect_garbage_rarely() -> None:
    """Raise the garbage collector's threshold.

    By default, the collector runs hundreds of times while code loads, and many times for each page.
    """
    gc.set_threshold(20_000)


def freeze_loaded_objects() -> None:
    """Exempt everything that is loaded so far from garbage collection.

    This is for a process that has loaded its code and will run for a long time on several threads.
    """
    gc.freeze()


def lower_gil_switch_interval() -> None:
    """Make threads switch more often.

    A request gives up the GIL at each query, and should not then wait 5 ms to get it back while it
    has a database lock. Workers do not use this, because their many threads would spend a tenth of
    their time switching.
    """
    sys.setswitchinterval(0.0005)


def on_a_roomy_stack(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function from a frame so large that the calls under it fit in the same allocation.

    CPython maps memory for frames 16 KB at a time, and unmaps it as soon as it is empty. The ORM
    and templates cross such a boundary hundreds of times for each page, with two system calls each.
    """
    return function(*arguments)


on_a_roomy_stack.__code__ = on_a_roomy_stack.__code__.replace(co_stacksize=2**14)
