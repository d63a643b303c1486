"""Arithmetic that the embedders share."""

import numpy as np
from numpy.typing import ArrayLike

from homelore.models.embedder import Floats


def unit(vectors: ArrayLike) -> Floats:
    """Scales a vector, or each row of a matrix, to length 1. Zeros stay zeros."""
    array = np.asarray(vectors, np.float32)
    lengths = np.linalg.norm(array, axis=-1, keepdims=True)
    return np.asarray(array / np.where(lengths > 0, lengths, 1), np.float32)
