"""MARC 21. The files are made and checked with pymarc's own writers and readers."""

import gzip
import io
import logging
import re

import pymarc
import pytest
from hypothesis import given, settings, strategies as st
from retagging_support import exported, tags_by_id

from entitag import Collection, Entity, InputError, Vocabulary, read_corpus

OTTER, HERON, LYNX = (f"http://example.org/fauna/c{n}" for n in (1, 2, 3))
FAUNA = Vocabulary(
    [
        Entity("otter", uri=OTTER, labels={"en": "otter", "sv": "uttrar"}),
        Entity("heron", uri=HERON, labels={"en": "heron", "sv": "hägrar"}),
        Entity("lynx", uri=LYNX, labels={"en": "lynx", "sv": "lodjur"}),
    ]
)
CATALOGUE = [
    ["245 10$aAn otter :$bits bank /$cA. Marsh.", "520 ##$aIt slid.", f"650 #7$aotter.$2fauna$0{OTTER}"],
    ["245 10$aTracks.", "650 #0$aAnimal tracks.", "650 #0$aHeron.", "650 #7$aotter.$2fauna", "949 ##$ashelf"],
    ["245 10$aAt dusk", "650 #0$aRivers$zScotland.", "650 #0$aDusk.", "949 ##$ashelf"],
]


def record(number, lines, leader="00000nam a2200000 i 4500"):
    fields = [pymarc.Field("001", data=str(number))] if number else []
    for line in lines:
        subfields = [pymarc.Subfield(part[0], part[1:]) for part in line.split("$")[1:]]
        fields.append(pymarc.Field(line[:3], pymarc.Indicators(*line[4:6].replace("#", " ")), subfields))
    return pymarc.Record(leader=leader, fields=fields)


def as_xml(records):
    inner = "".join(pymarc.record_to_xml(own).decode() for own in records)
    return f'<collection xmlns="http://www.loc.gov/MARC21/slim">{inner}</collection>'


def save(path, catalogue):
    records = [record(number, lines) for number, lines in enumerate(catalogue, 1)]
    path.write_bytes(
        as_xml(records).encode() if path.suffix == ".xml" else b"".join(r.as_marc() for r in records)
    )
    return path


def lines_in(path):
    file = io.BytesIO(path.read_bytes())
    records = pymarc.parse_xml_to_array(file) if path.suffix == ".xml" else pymarc.MARCReader(file)
    return [
        [
            f"{f.tag} {''.join(f.indicators).replace(' ', '#')}" + "".join(f"${c}{v}" for c, v in f.subfields)
            for f in own.fields
            if not f.control_field
        ]
        for own in records
    ]


@pytest.fixture(params=[".mrc", ".xml"])
def path(request, tmp_path):
    return tmp_path / f"catalogue{request.param}"


def after(path, catalogue, **decisions):
    return lines_in(exported(save(path, catalogue), path.with_stem("out"), **decisions))


def test_texts_are_titles_and_summaries_and_tags_are_the_vocabularys_headings(path):
    corpus = read_corpus(save(path, CATALOGUE), vocabulary=FAUNA)
    assert corpus.texts == ["An otter : its bank\nIt slid.", "Tracks", "At dusk"]
    assert tags_by_id(corpus) == {"1": ["otter"], "2": ["otter"], "3": []}


def test_without_a_vocabulary_the_commonest_thesaurus_is_named_and_another_can_be_chosen(path, caplog):
    with caplog.at_level(logging.INFO):
        corpus = read_corpus(save(path, CATALOGUE))
    assert corpus.tags == [[], ["Animal tracks", "Heron"], ["Rivers--Scotland", "Dusk"]]
    assert re.search(r"from lcsh\..*fauna \(2\).*tags_column='fauna'", caplog.text)
    assert read_corpus(path, tags_column="fauna").tags == [["otter"], ["otter"], []]
    assert read_corpus(path, tags_column="650").tags[1] == ["Animal tracks", "Heron", "otter"]


@pytest.mark.parametrize("column", ["lcsh$a", "650a"])
def test_main_headings_alone_can_be_the_tags(path, column):
    catalogue = [["245 00$aA", "650 #0$aRivers$zScotland.", "650 #0$aRivers$xMaps."], ["245 00$aB"]]
    assert read_corpus(save(path, catalogue), tags_column=column).tags == [["Rivers"], []]
    written = after(path, catalogue, accept=[("2", "Rivers")], reject=[("1", "Rivers")], tags_column=column)
    assert written == [["245 00$aA"], ["245 00$aB", "650 #0$aRivers."]]


def test_any_field_is_a_column(path):
    catalogue = [["245 00$aOtters", "505 0#$tHolts --$tPups", "999 ##$c17$d18"]]
    corpus = read_corpus(save(path, catalogue), text_columns=["title", "505"], id_column="999c")
    assert (corpus.ids, corpus.texts) == (["17"], ["Otters\nHolts -- Pups"])


@pytest.mark.parametrize(
    ("field", "tag"),
    [
        ("650 #0$aVitamin C.", "Vitamin C"),
        ("600 10$aMarsh, A.", "Marsh, A."),
        ("600 10$aMarsh, Ann,$d1901-1980,$edepicted.", "Marsh, Ann, 1901-1980"),
        ("610 20$aWeir & Co.", "Weir & Co."),
        ("651 #0$aRome$xHistory$y30 B.C.", "Rome--History--30 B.C."),
        ("650 #0$aOtters$xLaw, customs, etc.", "Otters--Law, customs, etc."),
        ("650 #0$aHolts (Dens)", "Holts (Dens)"),
    ],
)
def test_closing_punctuation_goes_and_abbreviations_stay(tmp_path, field, tag):
    catalogue = [["245 00$aA", field, "650 #0$aRivers."]]
    assert read_corpus(save(tmp_path / "a.mrc", catalogue)).tags == [[tag, "Rivers"]]


def test_a_uri_outranks_the_words_and_a_main_heading_counts_without_its_subdivisions(path):
    fields = [f"650 #7$aLutra$0(uri) {OTTER.replace('http', 'https')}$2fauna", "650 #7$aheron$xNests.$2fauna"]
    assert read_corpus(save(path, [["245 00$aA", *fields]]), vocabulary=FAUNA).tags == [["otter", "heron"]]


def test_only_the_decided_headings_change(path):
    accept, reject = [("2", "heron"), ("3", "lynx")], [("2", "otter")]
    assert after(path, CATALOGUE, accept=accept, reject=reject, vocabulary=FAUNA) == [
        CATALOGUE[0],
        [*CATALOGUE[1][:3], f"650 #7$aheron.$2fauna$0{HERON}", "949 ##$ashelf"],
        [*CATALOGUE[2][:3], f"650 #7$alynx.$2fauna$0{LYNX}", "949 ##$ashelf"],
    ]


def test_a_new_heading_has_the_kind_and_the_subfields_that_it_has_elsewhere(path):
    place = "651 #0$aScotland$xHistory$y1800-1900.$0http://example.org/sh1"
    catalogue = [["245 00$aA", place, "650 #0$aDusk."], ["245 00$aB", "700 1#$aMarsh, A."]]
    accept = [("2", "Scotland--History--1800-1900"), ("2", "Weirs (Dams)")]
    assert after(path, catalogue, accept=accept)[1][1:] == [
        "650 #0$aWeirs (Dams)",
        place,
        "700 1#$aMarsh, A.",
    ]


def test_a_new_heading_is_in_the_language_of_its_source(path):
    catalogue = [["245 00$aA", f"650 #7$auttrar$2fauna/swe$0{OTTER}"], ["245 00$aB"]]
    assert after(path, catalogue, accept=[("2", "heron")], vocabulary=FAUNA)[1][1:] == [
        f"650 #7$ahägrar$2fauna/swe$0{HERON}"
    ]


def test_a_vocabulary_that_the_catalogue_lacks_does_not_take_over_another_thesaurus(path):
    catalogue = [["245 00$aA", "650 #0$aHeron.", "650 #0$aDusk.", "650 #0$aRivers."]]
    assert read_corpus(save(path, catalogue), vocabulary=FAUNA).tags == [[]]
    for options, field in [
        ({}, f"#4$aheron$0{HERON}"),
        ({"tags_column": "fauna"}, f"#7$aheron$0{HERON}$2fauna"),
    ]:
        written = after(path, catalogue, accept=[("1", "heron")], vocabulary=FAUNA, **options)
        assert written == [[*catalogue[0], f"650 {field}"]]
        assert read_corpus(path.with_stem("out"), vocabulary=FAUNA, **options).tags == [["heron"]]


def test_headings_accepted_unread_are_marked_as_machine_generated(path):
    tagged = [[f"245 00$aAn otter, part {n}", f"650 #7$aotter$2fauna$0{OTTER}"] for n in range(3)]
    tagged += [[f"245 00$aA heron, part {n}", f"650 #7$aheron$2fauna$0{HERON}"] for n in range(3)]
    linked = ["082 04$81\\p$a599", "245 00$aAn otter again", "883 1#$81\\p$aother", "949 ##$ashelf"]
    output = path.with_stem("out")
    Collection(save(path, [*tagged, linked]), vocabulary=FAUNA, embedder="none").export(
        output, accept_above=0.4
    )
    *same, changed = lines_in(output)
    assert same == tagged
    assert changed[2] == f"650 #7$82\\p$aotter$2fauna$0{OTTER}"
    assert re.fullmatch(r"883 0#\$82\\p\$aentitag\$d\d{8}", changed[4])
    assert read_corpus(output, vocabulary=FAUNA).automatic == [[]] * 6 + [["otter"]]
    assert after(path, lines_in(output), reject=[("7", "otter")], vocabulary=FAUNA)[-1] == linked
    confirmed = after(path, [changed], accept=[("1", "otter")], vocabulary=FAUNA)
    assert confirmed == [[*linked[:2], tagged[0][1], *linked[2:]]]


def test_a_removed_heading_takes_its_other_script_along(path):
    kept = ["245 00$6880-01$aKawauso", "650 #4$aRivers", "880 00$6245-01$a川獺"]
    catalogue = [[*kept, "650 #4$6880-02$aNara", "880 #4$6650-02$a奈良"]]
    assert read_corpus(save(path, catalogue)).texts == ["Kawauso\n川獺"]
    assert after(path, catalogue, reject=[("1", "Nara")]) == [kept]


def test_uncontrolled_terms_are_a_tag_each(path):
    catalogue = [["245 00$aA", "653 ##$aotter$aheron"]]
    assert after(path, catalogue, accept=[("1", "lynx")], reject=[("1", "otter")]) == [
        ["245 00$aA", "653 ##$aheron", "653 ##$alynx"]
    ]


def test_a_merged_heading_is_replaced_where_it_stands(path):
    catalogue = [["245 00$aA", "650 #7$aLutra$xDiet.$2fauna", "650 #7$aheron.$2fauna"]]
    vocabulary = Vocabulary([Entity("otter", aliases=("Lutra",)), "heron"])
    Collection(save(path, catalogue), vocabulary=vocabulary).export(path.with_stem("out"), normalise=True)
    assert lines_in(path.with_stem("out")) == [["245 00$aA", "650 #7$aotter$xDiet.$2fauna", catalogue[0][2]]]


def legacy(title):
    """A binary record whose leader says MARC-8."""
    fields = [pymarc.RawField("245", pymarc.Indicators("0", "0"), [pymarc.Subfield("a", title)])]
    return pymarc.Record(leader="00000nam  2200000 i 4500", fields=fields, to_unicode=False).as_marc()


@pytest.mark.parametrize(
    ("title", "options"),
    [
        (b"Malm\xe8o &#x5948;", {}),
        ("Malmö 奈".encode(), {}),
        ("Malmö 奈".encode("gb18030"), {"encoding": "gb18030"}),
    ],
)
def test_a_record_keeps_its_encoding(tmp_path, title, options):
    (path := tmp_path / "a.mrc").write_bytes(legacy(title))
    assert read_corpus(path, **options).texts == ["Malmö 奈"]
    output = exported(path, tmp_path / "out.mrc", accept=[("1", "Łódź ệ 川")], **options)
    assert title in output.read_bytes()
    assert read_corpus(output, **options).tags == [["Łódź ệ 川"]]


def test_marc8_is_written_as_other_programs_read_it(tmp_path):
    (path := tmp_path / "a.mrc").write_bytes(legacy(b"A") + b"\r\n" + legacy(b"B") + b"\r\n")
    output = exported(path, tmp_path / "out.mrc", accept=[("1", "Łódź")]).read_bytes()
    assert output.endswith(b"\r\n" + legacy(b"B") + b"\r\n")
    assert pymarc.Record(output)["650"]["a"] == "Łódź"


def test_holdings_are_no_entries_and_gzip_is_read(tmp_path):
    holdings = record(9, ["852 ##$bmain"], leader="00000nx  a2200000 i 4500")
    data = record(1, CATALOGUE[0]).as_marc() + holdings.as_marc() + record(2, CATALOGUE[1]).as_marc()
    (path := tmp_path / "a.mrc.gz").write_bytes(gzip.compress(data))
    output = exported(path, tmp_path / "out.mrc", accept=[("2", "lynx")], vocabulary=FAUNA)
    assert holdings.as_marc() in output.read_bytes()
    assert tags_by_id(read_corpus(output, vocabulary=FAUNA)) == {"1": ["otter"], "2": ["otter", "lynx"]}


HARVEST = """<?xml version="1.0" encoding="{}"?>
<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>
 <record><header status="deleted"/></record>
 <record><metadata><m:record xmlns:m="http://www.loc.gov/MARC21/slim">
  <m:controlfield tag="001">7</m:controlfield>
  <m:datafield ind1="0" ind2="0" tag="245">
   <m:subfield code="a">Salé &amp; its otters</m:subfield>
  </m:datafield>
  <!-- checked -->
  <m:datafield tag="650" ind1=" " ind2="4">
   <m:subfield code="a">{}</m:subfield>
  </m:datafield>
  <m:datafield tag="999" ind1=" " ind2=" "/>
 </m:record></metadata></record>
</ListRecords></OAI-PMH>
""".replace("\n", "\r\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_xml_keeps_its_wrapper_prefix_layout_and_encoding(tmp_path, encoding):
    (path := tmp_path / "a.xml").write_bytes(HARVEST.format(encoding, "otter").encode(encoding))
    assert read_corpus(path).texts == ["Salé & its otters"]
    output = exported(path, tmp_path / "out.xml", accept=[("7", "<川>")], reject=[("7", "otter")])
    expected = HARVEST.format(encoding, "&lt;川&gt;").encode(encoding, "xmlcharrefreplace")
    assert output.read_bytes() == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mrc", legacy(b"A") + legacy(b"B")[:-5], "record 2.*cut short"),
        ("a.mrc", b"=LDR  00000nam", "record 1.*not MARC"),
        ("a.mrc", legacy(b"\xe9").replace(b"nam  ", b"nam a"), "record 1.*not UTF-8"),
        ("a.mrc", legacy("выдра".encode("cp1251")), "not MARC-8.*encoding"),
        ("a.xml", "<collection>\n<record></collection>", "line 2.*cannot be read"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities of its own"),
        ("a.xml", "<rss><item>Otters</item></rss>", "no MARC 21 record"),
    ],
)
def test_broken_files_are_refused_with_their_place(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_record_that_outgrows_binary_marc_is_refused(tmp_path):
    path = save(tmp_path / "a.mrc", [["245 00$aA", *[f"500 ##$a{'x' * 9000}"] * 11]])
    with pytest.raises(InputError, match=r"record 1.*too long.*MARCXML"):
        exported(path, tmp_path / "out.mrc", accept=[("1", "otter " * 150)])


NAMES = st.sets(st.sampled_from(FAUNA.names))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from([".mrc", ".xml"]), st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=4))
def test_an_export_changes_the_decided_headings_and_no_other_field(tmp_path_factory, suffix, entries):
    def fields(names):
        return [f"650 #7$a{name.title()}.$2fauna" for name in sorted(names)]

    catalogue = [["245 00$aA", "650 #0$aDusk.", *fields(had), "949 ##$ax"] for had, _ in entries]
    path = save(tmp_path_factory.mktemp("marc") / f"a{suffix}", catalogue)
    assert exported(path, path.with_stem("same"), vocabulary=FAUNA).read_bytes() == path.read_bytes()
    accept = [(str(n), tag) for n, (had, wanted) in enumerate(entries, 1) for tag in sorted(wanted - had)]
    reject = [(str(n), tag) for n, (had, wanted) in enumerate(entries, 1) for tag in sorted(had - wanted)]
    written = after(path, catalogue, accept=accept, reject=reject, vocabulary=FAUNA)
    for before, now, (had, wanted) in zip(catalogue, written, entries, strict=True):
        assert [f for f in now if "$0" not in f] == [f for f in before if f not in fields(had - wanted)]
    corpus = read_corpus(path.with_stem("out"), vocabulary=FAUNA)
    assert list(map(set, corpus.tags)) == [wanted for _, wanted in entries]
