from django.apps import AppConfig


class Swaps(AppConfig):
    name = "claims.swaps"
    label = "claims"  # The table names and the applied migrations use this label.
