import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections

from tests.support.directory import Directory


@pytest.fixture
def wsgi_app(floor):
    """For outside testers that call the site in this thread, inside the test's transaction."""
    for signal in [request_started, request_finished]:
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in [request_started, request_finished]:
        signal.connect(close_old_connections)


@pytest.fixture
def directory(floor):
    return Directory(floor)
