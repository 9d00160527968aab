"""A refused action changes nothing, and gives its reason as both a code and a sentence."""

from enum import StrEnum, auto


class Code(StrEnum):
    """Codes are for programs and logs. A sentence may be reworded; a code keeps its meaning."""

    ALREADY_DONE = auto()
    BAD_FILE = auto()
    BAD_INPUT = auto()
    CANCELLED = auto()
    CHANGED = auto()  # since the actor last saw the item
    FAILED = auto()  # a program that was needed failed, or is missing
    IN_USE = auto()  # a name, number or place that is already taken
    LIMIT = auto()
    NEEDS_REASON = auto()
    NOT_FOUND = auto()
    NOT_OFFERED = auto()  # to this person, or on those terms
    NOT_ON_STAFF = auto()
    NOT_YOURS = auto()
    OVERLAP = auto()
    OWN_CHANGE = auto()  # the actor is a party to the change, so someone else must act
    RULE = auto()
    TAKEN = auto()
    TIED_UP = auto()  # in a posting, trade or request that must end first
    TOO_LATE = auto()
    UNREACHABLE = auto()
    UNSETTLED = auto()  # questions or bad rows are still open
    WITHDRAWN = auto()


class Refusal(Exception):
    """An action was refused. The message is a sentence that a nurse can read."""

    def __init__(self, code: Code, sentence: str) -> None:
        super().__init__(sentence)
        self.code = code


class NotYours(Refusal):
    """The actor lacks the required access. On the web this is a 403."""

    def __init__(self, sentence: str) -> None:
        super().__init__(Code.NOT_YOURS, sentence)


class AlreadyDone(Refusal):
    """The requested change is already in effect, most likely because of a double tap."""

    def __init__(self, sentence: str) -> None:
        super().__init__(Code.ALREADY_DONE, sentence)


class BadFile(Refusal):
    def __init__(self, sentence: str) -> None:
        super().__init__(Code.BAD_FILE, sentence)
