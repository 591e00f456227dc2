"""The `language` setting."""

from entitag.errors import InputError

_LANGUAGES = {
    "ar": "arabic", "bg": "bulgarian", "ca": "catalan", "cs": "czech", "cy": "welsh", "da": "danish",
    "de": "german", "el": "greek", "en": "english", "es": "spanish", "et": "estonian", "eu": "basque",
    "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish", "gl": "galician", "he": "hebrew",
    "hi": "hindi", "hr": "croatian", "hu": "hungarian", "hy": "armenian", "id": "indonesian",
    "is": "icelandic", "it": "italian", "ja": "japanese", "ka": "georgian", "ko": "korean", "la": "latin",
    "lt": "lithuanian", "lv": "latvian", "mk": "macedonian", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sk": "slovak", "sl": "slovenian", "sq": "albanian", "sr": "serbian", "sv": "swedish", "ta": "tamil",
    "th": "thai", "tr": "turkish", "uk": "ukrainian", "vi": "vietnamese", "yi": "yiddish", "zh": "chinese",
    "mul": "multilingual",
}  # fmt: skip


CODES = set(_LANGUAGES)
_VARIETIES = {"nb": "no", "nn": "no"}


def language_tag(language: str) -> str:
    """A language as a lower-case BCP 47 tag, which keeps the variety that was asked for: `pt-pt` or `nb`."""
    primary, dash, rest = str(language).strip().lower().replace("_", "-").partition("-")
    return (primary if primary in _VARIETIES else language_code(primary)) + dash + rest


def language_code(language: str) -> str:
    """The ISO 639 code of a language given by its English name or a code such as `de` or `de-AT`."""
    wanted = str(language).strip().lower().replace("_", "-").partition("-")[0]
    wanted = _VARIETIES.get(wanted, wanted)
    for code, name in _LANGUAGES.items():
        if wanted in (code, name):
            return code
    raise InputError(
        f"Unknown language {language!r}. Choose one of {', '.join(sorted(_LANGUAGES.values()))}; "
        "multilingual serves for any other language, or a mix."
    )


def language_name(language: str) -> str:
    """The lower-case English name of a language."""
    return _LANGUAGES[language_code(language)]
