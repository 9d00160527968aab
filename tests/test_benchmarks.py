"""CI runs no benchmark, so this is what notices when a renamed helper breaks one."""

from importlib import import_module

from benchmarks.__main__ import BENCHMARKS


def test_every_benchmark_loads():
    assert all(callable(import_module(f"benchmarks.{name}").measure) for name in BENCHMARKS)
