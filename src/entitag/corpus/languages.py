"""The `language` setting, and the cells of a `language` column."""

import re
from collections.abc import Sequence
from functools import lru_cache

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

# What else a catalogue may call each language: its codes of three letters, and its name for itself.
_OTHER_NAMES = {
    "ar": "ara العربية", "bg": "bul български", "ca": "cat català", "cs": "ces cze čeština",
    "cy": "cym wel cymraeg", "da": "dan dansk", "de": "deu ger deutsch", "el": "ell gre ελληνικά",
    "en": "eng", "es": "spa español", "et": "est eesti", "eu": "eus baq euskara",
    "fa": "fas per farsi فارسی", "fi": "fin suomi", "fr": "fra fre français", "ga": "gle gaeilge",
    "gl": "glg galego", "he": "heb עברית", "hi": "hin हिन्दी", "hr": "hrv hrvatski", "hu": "hun magyar",
    "hy": "hye arm հայերեն", "id": "ind", "is": "isl ice íslenska", "it": "ita italiano",
    "ja": "jpn 日本語", "ka": "kat geo ქართული", "ko": "kor 한국어", "la": "lat latina",
    "lt": "lit lietuvių", "lv": "lav latviešu", "mk": "mkd mac македонски", "nb": "nob bokmål",
    "ne": "nep नेपाली", "nl": "nld dut nederlands", "nn": "nno nynorsk", "no": "nor norsk",
    "pl": "pol polski", "pt": "por português", "ro": "ron rum română", "ru": "rus русский",
    "sk": "slk slo slovenčina", "sl": "slv slovenščina", "sq": "sqi alb shqip", "sr": "srp srpski српски",
    "sv": "swe svenska", "ta": "tam தமிழ்", "th": "tha ไทย", "tr": "tur türkçe",
    "uk": "ukr українська", "vi": "vie", "yi": "yid ייִדיש", "zh": "zho chi 中文",
}  # fmt: skip
_BY_ANY_NAME = {
    name: code
    for names in (_LANGUAGES, _OTHER_NAMES)
    for code in names.keys() - {"mul"}
    for name in (code, *names[code].split())
}

AUTO = "auto"
CODES = set(_LANGUAGES)
_VARIETIES = {"nb": "no", "nn": "no"}


def named_languages(setting: str | Sequence[str]) -> tuple[str, ...]:
    """The tags of the languages that a setting such as `fi,sv,en` names. `auto` names none."""
    names = list(map(str, setting)) if isinstance(setting, list | tuple) else str(setting).split(",")
    if [name.strip().lower() for name in names] == [AUTO]:
        return ()
    return tuple(dict.fromkeys(map(language_tag, names)))


def first_language(setting: str | Sequence[str]) -> str:
    """The tag of the first language that a setting names. For `auto` it is English, whatever the texts."""
    return next(iter(named_languages(setting)), "en")


@lru_cache(maxsize=1024)
def languages_in(cell: str) -> tuple[str, ...]:
    """The two-letter codes of the languages in a cell such as `fin`, `en_US`, `Swedish` or `fi; sv`."""
    words = re.findall(r"[^\s,;|/()\[\]'\"]+", re.sub(r"\(.*?\)", "", cell[:200].lower()))
    primaries = (re.split("[-_]", word)[0] for word in words)
    codes = (_BY_ANY_NAME.get(primary) or _registered(primary) for primary in primaries)
    # Nearly any three letters, such as `cpp` and `css`, are the code of some small language.
    return tuple(dict.fromkeys(code for code in codes if code and len(code) == 2))


def language_tag(language: str) -> str:
    """A language as a lower-case BCP 47 tag, which keeps the variety that was asked for: `pt-pt` or `nb`."""
    primary, dash, rest = str(language).strip().lower().replace("_", "-").partition("-")
    return (_BY_ANY_NAME.get(primary) or language_code(primary)) + dash + rest


def language_code(language: str) -> str:
    """The ISO 639 code of a language given by its English name or a code such as `de` or `de-AT`."""
    wanted = str(language).strip().lower().replace("_", "-").partition("-")[0]
    code = "mul" if wanted in ("mul", "multilingual") else _BY_ANY_NAME.get(wanted)
    if code or (code := _registered(wanted)):
        return _VARIETIES.get(code, code)
    raise InputError(
        f"Unknown language {language!r}. Choose one of {', '.join(sorted(_LANGUAGES.values()))}, "
        "or give any other by its ISO 639 code, such as se."
    )


def language_name(language: str) -> str:
    """The lower-case English name of a language, or else its code."""
    return _LANGUAGES.get(code := language_code(language), code)


def language_title(tag: str) -> str:
    """A language as messages and tables name it: `Swedish`, `Norwegian (nn)` or `se`."""
    if (code := language_code(tag)) not in _LANGUAGES:
        return tag
    name = "other languages" if code == "mul" else _LANGUAGES[code].title()
    return name if tag == code else f"{name} ({tag})"


def _registered(code: str) -> str | None:
    """The shortest form of a code in the registry of language subtags: `se` for `sme`."""
    if not re.fullmatch("[a-z]{2,3}", code):
        return None
    from langcodes import Language

    return found.language if (found := Language.get(code)).is_valid() else None
