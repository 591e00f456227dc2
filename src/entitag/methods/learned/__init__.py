"""The default method: kernel ridge and name matches propose candidates, and a small network weighs them."""

from entitag.methods.learned.method import Learned

__all__ = ["Learned"]
