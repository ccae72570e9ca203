"""Every error that whichroom raises on purpose."""


class WhichroomError(Exception):
    """Base class. The message names the cause and suits an end user."""


class UsageError(WhichroomError, ValueError):
    """A wrong call: an unknown name, options that clash, or a malformed settings file."""


class PictureError(WhichroomError, ValueError):
    """A picture that cannot be read, or is past a limit."""


class EncoderError(WhichroomError):
    """The encoder could not be downloaded, verified or stored."""
