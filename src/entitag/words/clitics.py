"""The small words that Korean and Arabic attach to a noun: particles, and the article and prepositions."""

import re

_FIRST_SYLLABLE, _N_FINALS, _FINAL_L = ord("가"), 28, 8  # how Unicode numbers the syllables of Hangul
_HANGUL_END = re.compile("[가-힣]$")

# Korean's endings, from the last in a word to the first. A word has at most one of each group. Of two forms,
# the first follows a consonant and the second a vowel.
_ENDINGS = (
    "이/가 은/는 을/를 의 도 이나/나 이든/든 이든지/든지 이라도/라도 이야말로/야말로 이다/다 이고/고 이며/며 "
    "이란/란 이라/라 이라는/라는 이라고/라고 이라면/라면 이었다/였다 이었던/였던 이었고/였고 "
    "이었습니다/였습니다 이에요/예요 이지만/지만 이므로 입니다 입니까 인데 인지 인가 "
    "이어야/여야 이거나/거나",
    "만 까지 부터 조차 마저 마다 밖에 뿐 뿐만",
    "에 에서 에게 에게서 에게로 에다 엔 에선 께 께서 한테 한테서 으로/로 으로서/로서 으로써/로써 과/와 "
    "이랑/랑 하고 보다 처럼 만큼 같이 대로",
    "들",
)
_GROUPS = [
    [(form, forms.split("/")) for forms in group.split() for form in forms.split("/")] for group in _ENDINGS
]
# Many nouns of two syllables end in one of these, as 지도 (map) and 강의 (lecture) do.
_ENDS_OF_NOUNS = set("의도나다고며란라만로과랑엔")

_ARABIC_LETTERS = str.maketrans("أإآٱىیةک", "ااااييهك")  # those that writers use for one another
_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=..)")
_PREFIXES = "و", "ف", "ب", "ل", "ك", "وب", "ول", "وك", "فب", "فل"


def is_korean(word: str) -> bool:
    """Whether a word ends in Hangul."""
    return bool(_HANGUL_END.search(word))


def without_particles(word: str) -> set[str]:
    """The nouns that a Korean word may be a form of, and the word: 고양이 is a cat, or the city of 고양."""
    nouns = {word}
    for group in _GROUPS:
        nouns |= {
            noun.removesuffix(ending)
            for noun in nouns
            for ending, forms in group
            if noun.endswith(ending) and _takes(noun.removesuffix(ending), ending, forms)
        }
    return nouns


def korean_stem(word: str) -> str:
    """What is left of a word when all that may be a particle is gone. Any other word stays as it is."""
    if not is_korean(word):
        return word
    shortest = min(without_particles(word), key=len)
    return min(without_particles(shortest), key=len)  # so that 고양이 and 고양이가 agree


def plain_arabic(word: str) -> str:
    """A word with one form of alef and of each other letter that has several."""
    return word.translate(_ARABIC_LETTERS)


def without_article(word: str) -> str:
    """An Arabic word without the article, and any conjunction or preposition before that."""
    return _ARTICLE.sub("", word)


def without_prefixes(word: str) -> set[str]:
    """What an Arabic word would be if its first letters were a conjunction or a preposition."""
    return {
        word.removeprefix(prefix)
        for prefix in _PREFIXES
        if word.startswith(prefix) and len(word) - len(prefix) > 2
    }


def _takes(noun: str, ending: str, forms: list[str]) -> bool:
    """Whether the ending can follow this noun, in the form that its last sound calls for."""
    if not is_korean(noun):  # as in `iPhone을`, whose sound is unknown
        return bool(noun)
    if len(noun) == 1 and ending in _ENDS_OF_NOUNS:
        return False
    final = (ord(noun[-1]) - _FIRST_SYLLABLE) % _N_FINALS
    after_vowel = not final or (final == _FINAL_L and forms[0].startswith("으"))
    return ending == forms[-1 if after_vowel else 0]
