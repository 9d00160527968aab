import argparse
import os
import platform
import sys
from importlib import import_module

BENCHMARKS = [
    *["pages", "first_load", "throughput", "burst", "shift_change", "scale", "tenfold"],
    *["importing", "confirmation", "timers", "waves", "backlog", "signup", "placing"],
]


def main():
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; default: all")
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {' or '.join(sorted(unknown))}")

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | Target | Measured |\n| --- | --- | --- |", flush=True)
    figures = []
    for name in names:
        for figure in import_module(f"benchmarks.{name}").measure():
            print(figure.as_row(), flush=True)
            figures.append(figure)
    sys.exit(0 if all(figure.met for figure in figures) else 1)


if __name__ == "__main__":
    main()
