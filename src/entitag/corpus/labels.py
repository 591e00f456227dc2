"""Choosing among a concept's labels by their language."""

from collections.abc import Iterable

from entitag.corpus.languages import language_code, language_tag

Label = tuple[str, str]  # its language tag, which may be empty, and its text
_UNTAGGED, _FOREIGN = 4, 5


class LabelChooser:
    """Orders labels by language: first the variety asked for, such as `pt-PT`, then `pt`, then `pt-BR`."""

    def __init__(self, language: str) -> None:
        self._tag, self._code = language_tag(language), language_code(language)

    def best_first(self, labels: Iterable[Label]) -> list[str]:
        """Sort the labels: those in the language, then those without a language tag, then the others."""
        return [
            text
            for _, text in sorted(
                labels, key=lambda label: (self._rank(label[0]), label[0].lower(), label[1])
            )
        ]

    def in_language(self, labels: Iterable[Label]) -> list[str]:
        """Sort the labels and drop those in other languages. For `multilingual`, all are kept."""
        return self.best_first(
            label for label in labels if self._code == "mul" or self._rank(label[0]) < _FOREIGN
        )

    def _rank(self, tag: str) -> int:
        tag = tag.lower().replace("_", "-")
        primary, wanted = tag.partition("-")[0], self._tag.partition("-")[0]
        if primary == wanted:
            return 0 if tag == self._tag else 1 if tag == primary else 2
        if self._code == "no" and primary in ("no", "nb", "nn"):
            return 3
        return _FOREIGN if tag else _UNTAGGED
