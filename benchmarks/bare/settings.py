from shiftswap.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.bare.urls"
