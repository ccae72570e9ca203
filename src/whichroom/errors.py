"""Every error that whichroom raises on purpose."""


class WhichroomError(Exception):
    """Base class. The message names the cause and suits an end user."""


class UsageError(WhichroomError, ValueError):
    """A wrong call: an unknown name, options that clash, or a malformed settings file."""


class PictureError(WhichroomError, ValueError):
    """A picture that cannot be read."""


class TooLargeError(PictureError):
    """A picture past a limit of pixels or bytes."""


class StorageError(PictureError):
    """A picture whose disk or server failed, which may not fail next time."""


class EncoderError(WhichroomError):
    """The encoder could not be downloaded, verified or stored."""


class ModelError(UsageError):
    """A model or bundle that is damaged, too new, or made for another encoder."""


class SourceError(WhichroomError):
    """A video, bag, camera or robot that cannot be read."""


class MissingExtraError(UsageError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, extra: str, module: str | None) -> None:
        super().__init__(extra, module)

    def __str__(self) -> str:
        extra, module = self.args
        return (
            f"this needs {module}, from the optional extra `{extra}`. In a clone of whichroom, run: "
            f'pip install ".[{extra}]" (or: uv sync --extra {extra})'
        )
