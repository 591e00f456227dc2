"""Copying and pickling objects that load a model or a client on first use."""

from functools import cached_property
from typing import Any, Self


class LazyLoader:
    """A base class for an object with fixed settings, which keeps what it loads in cached properties."""

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self  # clones of an estimator share the loaded model

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the settings only, and leave out cached properties such as a loaded model or client."""
        loaded = {name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)}
        return {name: value for name, value in vars(self).items() if name not in loaded}
