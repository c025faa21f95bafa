"""What search needs from a source of vectors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Role = Literal["query", "document"]


class Provider(Protocol):
    """Making one is cheap and touches no network; the work starts with `embed`."""

    @property
    def identity(self) -> str:
        """Differs whenever vectors could not be compared. It is shown to users, so it holds no key."""

    @property
    def hosted(self) -> bool:
        """Whether text leaves this process. Hidden folders are then never embedded."""

    @property
    def batch_size(self) -> int:
        """How many texts to give `embed` at once. Each batch is saved, so a build resumes after it."""

    def embed(self, texts: Sequence[str], role: Role, *, patient: bool = False) -> NDArray[np.float32]:
        """One row a text, in order, of any length. No text is empty. Raises `WikiError` on failure.

        Only a `patient` call may wait long or retry often: a search is waiting on the others.
        """

    def close(self) -> None: ...


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each scaled to length 1, so that a dot product is a cosine."""
    import numpy as np

    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    scaled: NDArray[np.float32] = vectors / np.maximum(lengths, 1e-12)
    return scaled
