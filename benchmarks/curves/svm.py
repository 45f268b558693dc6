"""The classic baseline: TF-IDF, and a linear SVM for each concept."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.curves.corpus import PEER_TAGS, Corpus, Tagged, full_text
from tagger.domain.tagging.suggestions import Suggestion

COST = 10  # better than 1 on held-out training records of four corpora
TOLERANCE = 0.1  # LIBLINEAR's own default, which takes fewer passes than scikit-learn's


def run(corpus: Corpus, reviews: int) -> Tagged:
    train, vectorizer = corpus.train[:reviews], TfidfVectorizer(sublinear_tf=True)
    features = vectorizer.fit_transform(map(full_text, train))
    tests = [record for records in corpus.tests.values() for record in records]
    test_features = vectorizer.transform(map(full_text, tests))
    examples = defaultdict(list)
    for number, record in enumerate(train):
        for id_ in corpus.gold(record):
            examples[id_].append(number)
    ids = sorted(examples)
    margins = np.ones((len(tests), len(ids)))
    for column, id_ in enumerate(ids):
        wanted = np.zeros(len(train), bool)
        wanted[examples[id_]] = True
        if not wanted.all():
            svm = LinearSVC(C=COST, tol=TOLERANCE, dual=True, random_state=0)
            margins[:, column] = svm.fit(features, wanted).decision_function(test_features)
    # Under the squared hinge loss, a margin estimates twice the probability, less one.
    rows = iter(np.clip((margins + 1) / 2, 0, 1))
    return {
        test: [_listed(ids, next(rows)) for _ in records] for test, records in corpus.tests.items()
    }


def _listed(ids: list[str], confidences: NDArray[np.float64]) -> list[Suggestion]:
    best = np.argsort(-confidences, kind="stable")[:PEER_TAGS]
    return [Suggestion(ids[n], "", float(confidences[n]), selected=False) for n in best]
