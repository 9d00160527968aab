import gc
import sys


def settle_in() -> None:
    """For a process that has loaded its code, and will now run for long on several threads."""
    # The collector need never look through what is loaded by now, nor run many times a request.
    gc.freeze()
    gc.set_threshold(20_000)
    # A thread gives way at each query. It should not then wait 5 ms, lock in hand, for its turn.
    sys.setswitchinterval(0.0005)
