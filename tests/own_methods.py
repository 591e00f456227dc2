"""Methods as users write them, for the tests of model files."""

from sklearn.base import clone

import entitag
from entitag.storable import storable


@storable("tests.damped")
class Damped(entitag.Learned):
    def __init__(self, factor=1.0):
        super().__init__()
        self.factor = factor

    def score(self, entries):
        return super().score(entries) * self.factor


@storable("kernel")  # a name that one of entitag's own parts has too
class NearestEntry(entitag.EntityRepresentation):
    def fit_entity(self, vectors):
        return vectors

    def score_entity(self, model, vectors):
        return (vectors @ model.T).max(axis=1)


@storable("tests.wrapper")
class Wrapper(entitag.Method):
    def __init__(self, inner):
        self.inner = inner

    def fit(self, examples):
        self.parts_ = {"inner": (clone(self.inner).fit(examples), 0.5), "reader": examples.reader}
        return self

    def score(self, entries):
        assert entries.read_by(self.parts_["reader"]).terms.shape[0] == len(entries)
        inner, factor = self.parts_["inner"]
        return inner.score(entries) * factor
