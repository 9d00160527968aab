"""An app whose one job says when it ran, for watching a real worker's timers from outside."""

ENVIRONMENT = {"DJANGO_SETTINGS_MODULE": "tests.support.alarm_clock.settings"}


def rings(installation):
    """Each ring so far, in order: when it was due as a Unix time, and how many seconds late."""
    lines = installation.output.split("\n")[:-1]  # the last may be half written
    return [tuple(map(float, line.split()[1:])) for line in lines if line.startswith("rang ")]


def set_alarms(installation, seconds_from_now):
    """Takes a Python expression, since a list of 100,000 would not fit on a command line."""
    installation.python(
        f"from tests.support.alarm_clock.jobs import set_alarms; set_alarms({seconds_from_now})"
    )
