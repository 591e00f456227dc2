"""The `language` setting."""

from entitag.errors import InputError

# The languages that have a Snowball stemmer, then some that are used without one.
_NAMES = {
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "es": "spanish", "eu": "basque", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "ne": "nepali", "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_UNSTEMMED = {
    "bg": "bulgarian", "cs": "czech", "et": "estonian", "fa": "persian", "he": "hebrew", "hr": "croatian",
    "ja": "japanese", "ko": "korean", "la": "latin", "lv": "latvian", "pl": "polish", "sk": "slovak",
    "sl": "slovenian", "th": "thai", "uk": "ukrainian", "vi": "vietnamese", "zh": "chinese",
    "mul": "multilingual",
}  # fmt: skip
_LANGUAGES = _NAMES | _UNSTEMMED


def language_code(language: str) -> str:
    """The ISO 639 code of a language given by its English name or a code such as `de` or `de-AT`."""
    wanted = str(language).strip().lower().replace("_", "-").partition("-")[0]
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


def has_stemmer(language: str) -> bool:
    """Whether words of this language are reduced to stems."""
    return language_code(language) in _NAMES
