"""The errors that Dimred raises on purpose."""


class DimredError(ValueError):
    """Bad input. The message is plain text that names the cause and the way out."""


def extra_needed(purpose: str, extra: str) -> str:
    """Dimred is installed from its own folder, so its name would mean nothing to pip."""
    return f'{purpose} needs the {extra} extra. In Dimred\'s folder, run: pip install ".[{extra}]"'


class Cancelled(BaseException):
    """Work was stopped. Not an `Exception`, so that no library handler swallows it."""
