"""A channel is a way to reach someone. The SENDERS setting names each channel's sender class."""

from django.conf import settings
from django.utils.module_loading import import_string

from notifications.channels.base import Sender
from notifications.terms import SMS


def get_sender(channel: str = SMS) -> Sender:
    sender: Sender = import_string(settings.SENDERS[channel])()
    return sender
