from django.apps import AppConfig


class Swaps(AppConfig):
    name = "claims.swaps"
    label = "claims"  # as its tables and its applied migrations have it
