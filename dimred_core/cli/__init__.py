"""The `dimred` command. A subcommand's module is imported only when it is the one asked for."""

import argparse
import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from dimred_core.cli.printing import say
from dimred_core.errors import DimredError

COMMANDS = {
    "app": "open the dashboard",
    "run": "fit one method, and check the result",
    "cfa": "test a confirmatory factor model",
    "review": "run the whole workflow, ending in report.html",
    "apply": "place new rows with a fitted model",
    "replay": "refit a saved recipe, and say whether it matches",
    "fetch": "download a sentence model",
}
_OBJECTS_A_COLLECTION = 30_000


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    parser = argparse.ArgumentParser(
        prog="dimred", description="Dimensionality reduction that says what is real."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if argv[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
    arguments = parser.parse_args(argv)
    try:
        with _tidy_ending(arguments.command), _collecting_seldom(arguments.command):
            return module.run(arguments) or 0
    except DimredError as error:
        message = str(error)
    except BrokenPipeError:  # A reader such as `head` has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the last flush
        return 141
    except OSError as error:
        message = f"{error.filename or 'A file'}: {error.strerror or error}."
    except MemoryError:
        message = "This needs more memory than there is. Try --sample, or fewer columns."
    except KeyboardInterrupt:
        return 130
    say(f"dimred: {message}", sys.stderr)
    return 2


@contextmanager
def _collecting_seldom(command: str) -> Iterator[None]:
    """Looking for garbage among the libraries' own objects is a seventh of a short command."""
    usual = gc.get_threshold()
    if command != "app":
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def _tidy_ending(command: str) -> Iterator[None]:
    """Let a request to end unwind the work, so that no copy of the data is left on disk."""

    def leave(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    is_ours = command != "app" and threading.current_thread() is threading.main_thread()
    endings = [getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP")] * is_ours
    # One that is ignored, as under nohup, stays so.
    taken = [x for x in filter(None, endings) if signal.getsignal(x) is signal.SIG_DFL]
    for ending in taken:
        signal.signal(ending, leave)
    try:
        yield
    finally:
        for ending in taken:
            signal.signal(ending, signal.SIG_DFL)
