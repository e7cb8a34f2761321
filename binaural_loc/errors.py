"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message is one line: the cause, then the cure."""
