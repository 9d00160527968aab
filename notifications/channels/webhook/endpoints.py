import secrets
from base64 import b64encode

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db.models import QuerySet

from notifications.models import Endpoint, Message
from notifications.outbox import supersede
from notifications.secure_urls import is_secure

SECRET_PREFIX = "whsec_"


def objection_to(url: str) -> str:
    try:
        URLValidator(["http", "https"])(url)
    except ValidationError:
        return "That is not a web address. It must look like https://payroll.example.org/hook"
    return "" if is_secure(url) else "A webhook carries names, so its address must start https://"


def add(url: str) -> Endpoint:
    secret = SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()
    return Endpoint.objects.create(url=url, secret=secret)


def at(address: str) -> QuerySet[Endpoint]:
    return Endpoint.objects.filter(pk=address.partition(":")[2])


def remove(address: str) -> None:
    at(address).delete()
    supersede(Message.objects.filter(recipient=address, status=Message.Status.QUEUED))
