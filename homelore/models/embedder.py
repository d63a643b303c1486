"""What search needs from an embedding model."""

from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Role = Literal["query", "note"]


class Embedding(NamedTuple):
    vector: Floats  # Unit length.
    # One unit vector for each of `text.split()`, in its context. None if the model gives none.
    words: Floats | None = None


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Tags stored vectors. It differs whenever the same text would get another vector."""

    @property
    def remote(self) -> bool:
        """Whether text leaves this machine. A private memory is never sent to such a model."""

    def embed(self, text: str, role: Role) -> Embedding:
        """Safe in any thread. Raises `UnavailableError` when the model can't answer now."""
