"""One small collection, as different tools export it."""

import csv
import io
import json

from entitag import Entity, Vocabulary

TEXTS = ["An otter slid by", "The heron stood still", "An otter startled a heron", "At dusk nothing moved"]
TAGS = [["otter"], ["heron"], ["otter", "heron"], []]
URIS = {name: f"http://example.org/{name[0]}" for name in ("otter", "heron", "lynx")}
FAUNA = Vocabulary(Entity(name, uri=uri) for name, uri in URIS.items())


def table(header, cells):
    file = io.StringIO()
    rows = (cells(number, text, tags) for number, (text, tags) in enumerate(zip(TEXTS, TAGS, strict=True)))
    csv.writer(file).writerows([header.split(","), *rows])
    return file.getvalue()


def tagged(cell):
    return table("text,tags", lambda _, text, tags: [text, cell(tags)])


def lines(line):
    made = map(line, TEXTS, TAGS, strict=True)
    return "".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in made)


def uris(tags):
    return " ".join(f"<{URIS[tag]}>" for tag in tags)


def one_each(tags):
    return [*tags, "", ""][:2]


def flags(tags):
    return {name: float(name in tags) for name in ("otter", "heron") if tags}


def choices(tags):
    old = {"result": [{"value": {"choices": ["lynx"]}}]}
    answers = [{"result": [{"value": {"choices": tags}}]}, old | {"was_cancelled": True}]
    return {"annotations": [old, *answers] if tags else [], "predictions": [old]}


def per_tag(with_ids):
    entries = enumerate(zip(TEXTS, TAGS, strict=True))
    rows = [f"{f'{n},' * with_ids}{text},{tag}\n" for n, (text, tags) in entries for tag in tags or [""]]
    return f"{'id,' * with_ids}text,tag\n" + "".join(rows)


FILES = {
    "annif.tsv": lines(lambda text, tags: f"{text}\t{uris(tags)}"),
    "annif-bare.tsv": lines(lambda text, tags: f"{text}\t{' '.join(map(URIS.get, tags))}"),
    "annif.csv": table("document_id,text,subject_uris", lambda n, text, tags: [n, text, uris(tags)]),
    "annif.jsonl": lines(lambda text, tags: {"text": text, "subjects": [{"uri": URIS[tag]} for tag in tags]}),
    "annif-metadata.jsonl": lines(
        lambda text, tags: {"metadata": {"title": text}, "subjects": [{"label": tag} for tag in tags]}
    ),
    "zotero.csv": table(
        "Key,Title,Abstract Note,Manual Tags,Automatic Tags",
        lambda n, text, tags: [f"K{n}", "", text, "; ".join(tags), "lynx"],
    ),
    "dspace.csv": table(
        "id,dc.title[en],dc.description.provenance,dc.subject,dc.subject.lcsh[en_US],dc.subject.ddc,dc.type",
        lambda n, text, tags: [
            n,
            text,
            "Sent",
            *("||".join(tags) * (n % 2 == i) for i in (0, 1)),
            599,
            "text",
        ],
    ),
    "omeka.csv": table(
        "Dublin Core:Identifier,Dublin Core:Title,Dublin Core:Subject",
        lambda n, text, tags: [n, text, ";".join(tags)],
    ),
    "terms.csv": table("dcterms:abstract,dcterms:subject@en", lambda _, text, tags: [text, ";".join(tags)]),
    "languages.csv": table("title_en,subject_en,subject_fi", lambda _, text, tags: [text, *one_each(tags)]),
    "numbered.csv": table("text,Tag,Tag 2", lambda _, text, tags: [text, *one_each(tags)]),
    "all-numbered.csv": table("text,keyword_1,keyword_2", lambda _, text, tags: [text, *one_each(tags)]),
    "repeated.csv": table("text,Labels,Labels", lambda _, text, tags: [text, *one_each(tags)]),
    "hashtags.csv": tagged(lambda tags: " ".join(f"#{tag}" for tag in tags)),
    "angles.csv": tagged(lambda tags: "".join(f"<{tag}>" for tag in tags)),
    "links.csv": tagged(lambda tags: ", ".join(f"[[{tag}]]" for tag in tags)),
    "brackets.csv": tagged(lambda tags: f"[{', '.join(tags)}]"),
    "postgres.csv": tagged(lambda tags: f"{{{','.join(tags)}}}"),
    "labels.csv": tagged(lambda tags: " ".join(f"__label__{tag}" for tag in tags)),
    "objects.csv": tagged(lambda tags: json.dumps([{"name": tag} for tag in tags])),
    "dictionary.csv": tagged(lambda tags: str(flags(tags))),
    "fasttext.txt": lines(lambda text, tags: " ".join([*(f"__label__{tag}" for tag in tags), text])),
    "fasttext.train": lines(lambda text, tags: " ".join([text, *(f"__label__{tag}" for tag in tags)])),
    "spacy.jsonl": lines(lambda text, tags: {"text": text, "cats": flags(tags)}),
    "setfit.jsonl": lines(lambda text, tags: {"text": text, "label": len(tags), "label_text": tags}),
    "label-studio.jsonl": lines(lambda text, tags: {"data": {"text": text}, **choices(tags)}),
    "prodigy.jsonl": lines(
        lambda text, tags: {"text": text, "accept": tags, "answer": "accept" if tags else "ignore"}
    ),
    "per-tag.csv": per_tag(with_ids=False),
    "per-tag-ids.csv": per_tag(with_ids=True),
}
