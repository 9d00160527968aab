"""Each mistake gets a sentence that says what is wrong, and no traceback."""

import socket

import pytest

from tests.support.installation import free_port


@pytest.mark.parametrize(
    ("setting", "value", "says"),
    [
        ("SHIFTSWAP_PUBLIC_URL", "shifts.example.org", "must look like https://"),
        ("SHIFTSWAP_LOG_LEVEL", "loud", "Unknown level: 'LOUD'"),
        ("SHIFTSWAP_DATA_DIR", "/dev/null/data", "cannot be made"),
        ("SHIFTSWAP_DATA_DIR", "deep/" * 25, "too long for a socket"),
        ("TWILIO_AUTH_TOKEN", "", "Also set TWILIO_AUTH_TOKEN"),
        ("DATABASE_URL", "sqlite:///db", "must start with postgres://"),
        ("DATABASE_URL", "postgres://127.0.0.1:port/db", "A setting cannot be read"),
    ],
)
def test_a_bad_setting(installation, setting, value, says):
    output = installation.run("serve", succeeds=False, **{setting: value})

    assert says in output
    assert "Traceback" not in output


def test_a_database_that_is_not_there(installation):
    url = f"postgres://127.0.0.1:{free_port()}/db"

    output = installation.run("serve", succeeds=False, DATABASE_URL=url)

    assert output.startswith("ShiftSwap cannot reach its database")
    assert "Connection refused" in output


def test_a_port_in_use_even_by_a_server_that_would_share_it(installation):
    with socket.create_server(("127.0.0.1", installation.port), reuse_port=True):
        output = installation.run("serve", "--port", installation.port, succeeds=False)

    assert f"Cannot listen on 127.0.0.1:{installation.port}" in output
    assert not installation.database_is_up
