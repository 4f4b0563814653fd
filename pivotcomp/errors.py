"""The errors that users see. Each message is one line that names the cause."""


class PivotcompError(Exception):
    """Bad input, or a failure that the user can act on."""

    exit_status = 1


class UsageError(PivotcompError, ValueError):
    """A wrong call: an option's value, or options that do not go together."""

    exit_status = 2


def first_line(error: BaseException) -> str:
    """The gist of another library's error, fit to quote in a one-line message."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
