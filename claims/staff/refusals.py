class Refusal(Exception):
    """An action said no and changed nothing. Its text is a sentence that a nurse can read."""


class NotYours(Refusal):
    """Whoever is acting lacks the access. On the web this is a 403."""


class AlreadyDone(Refusal):
    """What was asked for is how things stand, most likely because of a second tap."""
