"""Train and score a TF-IDF linear SVM per tag: `run_svm.py FOLDER`, with the same files as `run_annif.py`."""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy.sparse import save_npz
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from entitag.scoring.matrix import from_dense

folder = Path(sys.argv[1])
job = json.loads((folder / "job.json").read_text())
warnings.simplefilter("ignore")

start = time.perf_counter()
for number, rows in enumerate(job["rounds"]):
    vectorizer, binarizer = TfidfVectorizer(sublinear_tf=True), MultiLabelBinarizer(sparse_output=True)
    words = vectorizer.fit_transform([job["texts"][row] for row in rows["train"]])
    tags = binarizer.fit_transform([job["tags"][row] for row in rows["train"]])
    svm = OneVsRestClassifier(LinearSVC(), n_jobs=2).fit(words, tags)
    scored = vectorizer.transform([job["texts"][row] for row in rows["validation"] + rows["test"]])
    scores = from_dense(svm.decision_function(scored), np.array(binarizer.classes_), len(job["names"]))
    save_npz(folder / f"svm-{number}.npz", scores, compressed=False)
(folder / "times.json").write_text(json.dumps({"seconds": time.perf_counter() - start}))
