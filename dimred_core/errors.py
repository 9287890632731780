"""The errors that Dimred raises on purpose."""


class DimredError(ValueError):
    """Bad input. The message is plain text that names the cause and the way out."""


class Cancelled(BaseException):
    """Work was stopped. Not an `Exception`, so that no library handler swallows it."""
