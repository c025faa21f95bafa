"""The numpy forward pass, against the logits that transformers 5.27 gives in float32."""

import numpy as np
import pytest

from obsidian_bridge.conflicts.nli import LARGE, MULTILINGUAL, SMALL
from obsidian_bridge.models.nli.classifier import Classifier
from tests.nli_models import build_tiny_judge, real_models

PAIRS = [
    ("The team deploys on Fridays.", "Nobody may ship to production on a Friday."),
    ("她不喝酒。", "她每晚喝一杯红酒。"),
    # Over 128 tokens, where distances begin to share rows.
    (" ".join(f"Shelf {n} holds blue bowls." for n in range(22)), "No shelf holds a bowl."),
]
LOGITS = {
    SMALL: [[-2.867, -0.851, 3.742], [-3.752, -1.964, 5.846], [-2.67, -2.222, 4.767]],
    MULTILINGUAL: [[-3.458, -1.197, 5.402], [-3.627, 1.538, 2.532], [-1.128, -1.994, 3.105]],
    LARGE: [[-2.888, -2.918, 5.346], [-3.002, -2.819, 5.646], [-2.716, -3.061, 5.306]],
    "cross-encoder/nli-deberta-v3-xsmall": [
        [4.38, -3.568, -1.064],
        [4.718, -4.004, -0.99],
        [4.582, -3.588, -1.238],
    ],
}


@pytest.mark.parametrize("name", LOGITS)
def test_the_logits_are_those_of_transformers(name, monkeypatch):
    (folder,) = real_models(monkeypatch, name)
    np.testing.assert_allclose(Classifier(folder).logits(PAIRS), LOGITS[name], atol=0.005)


def test_a_pair_reads_the_same_alone_and_among_many_long_ones(tmp_path):
    classifier = Classifier(build_tiny_judge(tmp_path / "judge"))
    together = classifier.logits([("word " * 900, "word")] * 30 + PAIRS)
    np.testing.assert_allclose(together[30], classifier.logits(PAIRS[:1])[0], atol=1e-4)
