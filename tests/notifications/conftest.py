import pytest

from notifications.models import Message


@pytest.fixture
def confirmation(floor):
    """One essential text, to Denise, waiting in the outbox."""
    floor.choose(floor.maria, phone=None)
    floor.claim(floor.denise, floor.post(floor.maria))
    return Message.objects.get()


@pytest.fixture
def status():
    return lambda message: Message.objects.get(pk=message.pk).status
