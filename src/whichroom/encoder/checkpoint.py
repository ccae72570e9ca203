"""Where an encoder's weights are published, to the byte."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """A run of bytes in one file of a checkpoint."""

    file: str
    start: int
    size: int
    sha256: str


@dataclass(frozen=True)
class Checkpoint:
    """A model on Hugging Face. Its two towers share one file, and each can be fetched alone."""

    repository: str
    revision: str
    header: Span
    """The start of the weights' file, which lists its tensors."""
    vision: Span
    text: Span
    tokenizer: Span

    @property
    def id(self) -> str:
        """What a stored file names its encoder by."""
        return f"{self.repository}@{self.revision}"

    @property
    def cache_name(self) -> str:
        """Its folder in the cache."""
        return self.revision[:12]
