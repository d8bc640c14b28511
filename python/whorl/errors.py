"""Defines the exceptions that reading a run can raise."""


class WhorlError(Exception):
    """The base class of all errors about runs and their files."""


class NotARunError(WhorlError):
    """The path is not a run's directory."""


class MissingOutputError(WhorlError):
    """The output was not asked for, is not written yet, or has been removed."""


class FormatError(WhorlError):
    """The file is damaged, of another kind, or newer than this package."""


class MissingNameError(MissingOutputError, KeyError):
    """A run has no diagnostic or particles of a name. Users of a mapping expect a KeyError."""

    def __str__(self) -> str:
        return str(self.args[0])
