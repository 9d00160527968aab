from django.conf import settings
from django.utils.module_loading import import_string

from notifications.channels.base import Sender


def get_sender() -> Sender:
    sender: Sender = import_string(settings.SMS_SENDER)()
    return sender
