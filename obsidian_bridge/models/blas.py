"""The threads on which numpy multiplies matrices."""

from __future__ import annotations

import os
from functools import cache
from typing import Any

# threadpoolctl sets this as it loads, in an environment that may be another program's. It is about OpenMP.
_SET_ON_IMPORT = "KMP_DUPLICATE_LIB_OK"


@cache
def blas_threads() -> Any:
    """threadpoolctl's controller of the BLAS libraries."""
    was_set = _SET_ON_IMPORT in os.environ
    import numpy  # noqa: F401 - the controller sees only what is loaded
    from threadpoolctl import ThreadpoolController

    controller = ThreadpoolController().select(user_api="blas")
    if not was_set:
        os.environ.pop(_SET_ON_IMPORT, None)
    return controller
