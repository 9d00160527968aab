from shiftswap.settings import *  # noqa: F403
from shiftswap.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.support.alarm_clock"]
