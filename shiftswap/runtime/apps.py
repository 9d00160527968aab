from django.apps import AppConfig

from shiftswap.runtime.tuning import read_timestamps_quickly


class Runtime(AppConfig):
    name = "shiftswap.runtime"

    def ready(self) -> None:
        read_timestamps_quickly()
