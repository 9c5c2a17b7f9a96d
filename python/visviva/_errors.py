class InputError(ValueError):
    """A file or an argument is wrong. The message says how to mend it."""


class RunError(RuntimeError):
    """The run failed: it diverged, or memory or the disk is full."""


class VisvivaWarning(UserWarning):
    """Something that the command would print as a warning."""
