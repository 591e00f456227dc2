"""Names are matched as each language and script writes them. The sentences are model-written."""

import unicodedata
from pathlib import Path

import pytest

from entitag import Tagger, Vocabulary
from entitag.words.matcher import NameMatcher
from entitag.words.rules import WordRules


def found(name, text, language):
    """The matched parts of the text, which must be the same whether or not its letters are composed."""
    results = set()
    for name_form, text_form in [("NFC", "NFC"), ("NFC", "NFD"), ("NFD", "NFC")]:
        written = unicodedata.normalize(text_form, text)
        matcher = NameMatcher(
            Vocabulary([unicodedata.normalize(name_form, name)]), WordRules.current(language)
        )
        parts = [unicodedata.normalize("NFC", written[start:end]) for _, start, end in matcher.find(written)]
        results.add(" | ".join(parts))
    (result,) = results
    return result


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("서울", "어제 서울에서 친구를 만났다.", "서울에서"),
        ("서울", "서울로 가는 길, 서울에서부터는 걷는다", "서울로 | 서울에서부터는"),
        ("일본", "일본은 섬나라이다. 여기는 일본입니다.", "일본은 | 일본입니다"),
        ("학생", "학생들에게도 주었다", "학생들에게도"),
        ("고양이", "고양이가 고양에서 고양이 밥을 먹는다", "고양이가 | 고양이"),
        ("경기도", "축구 경기를 경기도에서 보았다", "경기도에서"),
        ("한국 역사", "한국의 역사를 배운다", "한국의 역사를"),
        ("책", "책을 책상에 두었다", "책을"),
        ("국", "국가", ""),  # 가 follows only a vowel
        ("강", "강의 시간", ""),
        ("iPhone", "iPhone을 샀다", "iPhone을"),
        ("LG전자", "LG전자는", "LG전자는"),
    ],
)
def test_korean_nouns_carry_particles(language, name, text, written):
    assert found(name, text, language) == written


@pytest.mark.parametrize("language", ["th", "en"])
@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("ยา", "โรงพยาบาลอยู่ไกล", ""),
        ("ตา", "ฉันไปตามหาแมว", ""),
        ("ยา", "🙂เขากินยาทุกวัน", "ยา"),
        ("โรงพยาบาล", "ไปโรงพยาบาลวันนี้", "โรงพยาบาล"),
        ("กรุงเทพ", "ไปกรุงเทพฯ", "กรุงเทพ"),
        ("เด็ก", "เด็กๆเล่น", "เด็ก"),
        ("ซาลาห์", "ไปกับโมฮาเหม็ดซาลาห์", "ซาลาห์"),  # no dictionary has this name
        ("โควิด 19", "ตรวจโควิด-19แล้ว", "โควิด-19"),
        ("ລາວ", "ຂ້ອຍຮັກພາສາລາວ", "ລາວ"),
        ("ລາ", "ຂ້ອຍຮັກພາສາລາວ", ""),
    ],
)
def test_thai_and_lao_names_start_and_end_where_words_do(language, name, text, written):
    assert found(name, text, language) == written


@pytest.mark.parametrize(
    ("language", "name", "text", "written"),
    [
        ("sv", "snö", "Han ville sno cykeln i snön.", "snön"),
        ("sv", "aga", "Hon vill äga ett hus.", ""),
        ("sv", "idé", "en bra ide", "ide"),
        ("sv", "Tromsø", "till Tromsö", "Tromsö"),
        ("fi", "sää", "Saa nähdä, millainen SÄÄ on", "SÄÄ"),
        ("da", "sø", "en so ved søen", "søen"),
        ("es", "año", "ano, años", "años"),
        ("es", "Bogotá", "en Bogota", "Bogota"),
        ("pl", "łaska", "laska", ""),
        ("pl", "Łódź", "w Łodzi", "Łodzi"),
        ("ro", "Iași", "la Iaşi", "Iaşi"),
        ("vi", "cá", "ca, cà và cá", "cá"),
        ("vi", "hòa bình", "hoà bình", "hoà bình"),
        ("en", "Malmö", "ferry to Malmo", "Malmo"),
        ("fr", "école", "ECOLE", "ECOLE"),
    ],
)
def test_a_languages_own_letters_are_no_accents(language, name, text, written):
    assert found(name, text, language) == written


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("ışık", "IŞIK ve ışığı", "IŞIK | ışığı"),
        ("izmir", "İZMİR, İzmir", "İZMİR | İzmir"),
        ("kir", "kır, KIR, KİR", "KİR"),
        ("sınır", "sinir, SİNİR, SINIR", "SINIR"),
        ("Irak", "IRAK'TA ve Irak’ın", "IRAK | Irak"),
        ("İstanbul", "Istanbul'dan", "Istanbul"),
        ("UNICEF", "Unicef'in", "Unicef"),
        ("instagram", "Instagram'da", "Instagram"),
        ("kâğıt", "kağıt", "kağıt"),
        ("un", "Onur'un evi", ""),
        ("Kur'an", "kur ve Kur'an'da", "Kur'an"),
        ("Ankara tarihi", "Ankara'nın tarihi", "Ankara'nın tarihi"),
        ("Ankara tarihi", "Evi Ankara'da. Tarihi eski.", ""),
    ],
)
def test_turkish_case_and_suffixes(name, text, written):
    assert found(name, text, "tr") == written


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("كتاب", "كِتَابٌ كتـــاب الكتاب بالكتاب وللكتاب وكتاب"),
        ("الإسلام", "الاسلام إسلام بالاسلام للإسلام"),
        ("أحمد", "احمد لأحمد وأحمد"),
        ("ألمانيا", "المانيا بألمانيا والمانيا لألمانيا"),
        ("القاهرة", "القاهره وبالقاهرة للقاهرة"),
        ("دبي", "دبى بدبي ودبي"),
        ("مُصْطَفَى", "مصطفى مصطفي"),
    ],
)
def test_arabic_marks_letter_forms_and_attached_words(name, forms):
    assert found(name, forms, "ar") == forms.replace(" ", " | ")


def test_an_arabic_words_own_first_letter_is_no_preposition():
    assert found("مال", "كمال", "ar") == ""


@pytest.mark.parametrize("language", ["hi", "en"])
@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("ज़मीन", "जमीन", "जमीन"),
        ("फिल्म", "\u095eिल्म", "फ़िल्म"),
        ("गाँव", "गांव", "गांव"),
        ("हिन्दी", "हिंदी", "हिंदी"),
        ("क्षमा", "क्\u200dषमा क्\u200cषमा", "क्\u200dषमा | क्\u200cषमा"),
        ("दिल", "दाल दल दिल", "दिल"),
        ("लाल किला", "वह लाल। किला दूर है", ""),
    ],
)
def test_hindi_marks_are_optional_but_vowel_signs_are_not(language, name, text, written):
    assert found(name, text, language) == written


def test_evidence_shows_the_matched_words_after_loading(tmp_path):
    texts = ["ยา แก้ปวด", "서울 지하철", "Ankara haritası"]
    tagger = Tagger("none", "keyword", language="tr").fit(texts, [["ยา"], ["서울"], ["Ankara"]])
    tagger.save(tmp_path / "model.entitag")
    text = "Ali'nin โรงพยาบาลเขากินยา 어제 서울에서 ANKARA'DA"
    (suggestions,) = Tagger.load(tmp_path / "model.entitag").suggest([text], threshold=0)
    matches = {text[match.start : match.end] for found in suggestions for match in found.evidence.matches}
    assert matches == {"ยา", "서울에서", "ANKARA"}


@pytest.mark.parametrize("file", ["1-learned.entitag", "2-learned.entitag"])
def test_an_earlier_model_keeps_its_rules(file):
    rules = Tagger.load(
        Path(__file__).parents[1] / "tagging/stored" / file
    ).example_index_.kernel.reader.main.rules
    assert rules.words(["ยา 서울에서।"]).written == [["ย", "า", "서울에서"]]
    assert not NameMatcher(Vocabulary(["서울"]), rules).find("서울에서")
