"""Read the small files that users write by hand."""

from pathlib import Path

from whichroom.errors import UsageError


def read_text(path: Path, limit: int = 1_000_000) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8")
    if len(text) > limit:
        raise UsageError(f"{path} is past the limit of {limit:,} characters")
    return text
