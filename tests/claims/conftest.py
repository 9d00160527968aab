import pytest
from django.core.management import call_command


@pytest.fixture
def run(floor, tmp_path):
    """Runs an import command on a file with this content, and returns the roster."""

    def command(content, *flags, name="import_roster", encoding="utf-8"):
        (path := tmp_path / "file.csv").write_text(content, encoding=encoding)
        call_command(name, path, "--unit", "4 West", *flags)
        return floor.roster()

    return command
