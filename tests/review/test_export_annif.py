"""Annif's own readers take back its formats. ENTITAG_ANNIF_PYTHON names an interpreter that has Annif."""

import json
import os
import subprocess

import pytest
from exports import FAUNA, FILES, TEXTS, URIS

from entitag import Collection

READ_WITH_ANNIF = """
import json, sys
from annif.corpus import DocumentFileCSV, DocumentFileJSONL, DocumentFileTSV

class Index:
    def by_uri(self, uri, warnings=True):
        return uri

def read(path):
    if ".jsonl" in path:
        corpus = DocumentFileJSONL(path, Index(), "en")
    else:
        corpus = (DocumentFileCSV if ".csv" in path else DocumentFileTSV)(path, Index())
    return [[document.text, sorted(document.subject_set), document.metadata] for document in corpus.documents]

print(json.dumps(list(map(read, sys.argv[1:]))))
"""


@pytest.mark.skipif(not os.environ.get("ENTITAG_ANNIF_PYTHON"), reason="set ENTITAG_ANNIF_PYTHON")
def test_annif_reads_the_tags_as_decided(tmp_path):
    outputs = []
    for name in ("annif.tsv", "annif-bare.tsv", "annif.csv", "annif.jsonl"):
        (source := tmp_path / name).write_text(FILES[name], newline="")
        collection = Collection(source, False, vocabulary=FAUNA)
        ids = collection.corpus.ids
        collection.reject(ids[0], "lynx")
        collection.accept(ids[1], "lynx")
        collection.reject(ids[2], "otter")
        collection.confirm(ids[3], ["otter", "lynx"])
        for output in (tmp_path / f"out-{name}", tmp_path / f"out-{name}.gz"):
            collection.export(output)
            outputs.append(output)
    command = [os.environ["ENTITAG_ANNIF_PYTHON"], "-c", READ_WITH_ANNIF, *outputs]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    tags = [["otter"], ["heron", "lynx"], ["heron"], ["otter", "lynx"]]
    expected = [[text, sorted(map(URIS.get, own)), {}] for text, own in zip(TEXTS, tags, strict=True)]
    assert found == [expected] * len(outputs)
