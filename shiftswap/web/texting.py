"""Until Twilio is set up, no page may say that someone was texted."""

from django.http import HttpRequest

from notifications.channels import get_sender


def texting(request: HttpRequest) -> dict[str, bool]:
    return {"can_text": get_sender().reaches_phones}
