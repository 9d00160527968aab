"""Pages check `can_text`, since none may say that someone was texted until Twilio is set up."""

from django.http import HttpRequest

from notifications.channels import get_sender


def texting(request: HttpRequest) -> dict[str, bool]:
    return {"can_text": get_sender().reaches_phones}
