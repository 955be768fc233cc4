"""The errors and warnings that dmfp raises on purpose."""


class InputError(ValueError):
    """Bad input. The message names the cause and the place."""


class NeverEndsError(InputError):
    """Undiscounted values were asked of a process that need not end."""


class ConvergenceError(RuntimeError):
    """A solver could not certify its tolerance. The message says what it reached."""


class DataWarning(UserWarning):
    """The data were used, but something about them may make the result mislead."""
