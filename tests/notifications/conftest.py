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


@pytest.fixture
def turn_on(floor, push_service):
    """Turns on notifications for a new device of a person's, and returns the device."""

    def for_person(person, **choices):
        device = push_service.new_device()
        device.browser = floor.browser(floor.choose(person, **choices))
        assert "Notifications are on" in device.browser.tap("/me/push/", device.subscription)
        person.refresh_from_db()
        return device

    return for_person
