"""The error that users are meant to read."""


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the cause in plain words."""
