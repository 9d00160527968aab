"""An action that says no changes nothing, and says why twice: in a code and in a sentence."""

from enum import StrEnum, auto


class Code(StrEnum):
    """For programs and logs. A sentence may be reworded; a code keeps its meaning."""

    ALREADY_DONE = auto()
    BAD_FILE = auto()
    BAD_INPUT = auto()
    CANCELLED = auto()
    CHANGED = auto()  # since she last saw it
    FAILED = auto()  # a program that was needed failed, or is missing
    IN_USE = auto()  # a name, number or place that something else has
    LIMIT = auto()
    NEEDS_REASON = auto()
    NOT_FOUND = auto()
    NOT_OFFERED = auto()  # to her, or on those terms
    NOT_ON_STAFF = auto()
    NOT_YOURS = auto()
    OVERLAP = auto()
    OWN_CHANGE = auto()  # she is party to it, so someone else must act
    RULE = auto()
    TAKEN = auto()
    TIED_UP = auto()  # in a posting, trade or request that must end first
    TOO_LATE = auto()
    UNREACHABLE = auto()
    UNSETTLED = auto()  # questions or bad rows are still open
    WITHDRAWN = auto()


class Refusal(Exception):
    """Its text is a sentence that a nurse can read."""

    def __init__(self, code: Code, sentence: str) -> None:
        super().__init__(sentence)
        self.code = code


class NotYours(Refusal):
    """Whoever is acting lacks the access. On the web this is a 403."""

    def __init__(self, sentence: str) -> None:
        super().__init__(Code.NOT_YOURS, sentence)


class AlreadyDone(Refusal):
    """What was asked for is how things stand, most likely because of a second tap."""

    def __init__(self, sentence: str) -> None:
        super().__init__(Code.ALREADY_DONE, sentence)


class BadFile(Refusal):
    def __init__(self, sentence: str) -> None:
        super().__init__(Code.BAD_FILE, sentence)
