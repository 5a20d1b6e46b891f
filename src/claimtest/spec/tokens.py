"""The types of token ids and of row numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Tokens = Sequence[int]
