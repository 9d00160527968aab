from django.apps import AppConfig


class Messages(AppConfig):
    name = "claims.messages"
    label = "staff_messages"  # Django has its own app called "messages".
