import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from claimtest.data.source import SETS, Request
from planted import claim_verdict, measure, planted_model

TABLE = SETS["lexical-categories"]().load(Request("quick"))
CLAIM = "trajectory/intervention/lexical-coordinate"


def planted(strength):
    """A model whose margins differ by class, and their shifts over the decision window."""
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(len(TABLE), 8, 16))
    base = planted_model(TABLE, noise)
    lead, rival = (base.head[base.answer_ids(TABLE, side)] for side in ("lead", "competitor"))
    level = np.unique(TABLE["class"], return_inverse=True)[1]
    states = noise + strength * level[:, None, None] * (lead - rival)[:, None]
    margin = np.einsum("pld,pd->pl", states, lead - rival)[:, 5:7]
    return planted_model(TABLE, states), margin - margin[TABLE.anchors()]


@pytest.mark.parametrize("anchors", ["kept", "dropped"])
def test_the_f1_is_that_of_scikit_learns_pca_and_logistic_regression(anchors):
    model, shift = planted(0.3)
    used = (TABLE["condition"] != "clean") | (anchors == "kept")
    train, test = (used & (TABLE["split"] == side) for side in ("train", "test"))
    x, y = PCA(1).fit(shift[train]).transform(shift), TABLE["class"]
    fitted = LogisticRegression(class_weight="balanced", tol=1e-8).fit(x[train], y[train])
    found = measure("coordinate-transfer", model, TABLE, anchors=anchors).statistics["macro_f1"]
    assert found.value == pytest.approx(f1_score(y[test], fitted.predict(x[test]), average="macro"))


def test_planted_classes_are_supported_and_none_are_refuted():
    assert claim_verdict(CLAIM, planted(2)[0], TABLE, anchors="dropped") == "supported"
    assert claim_verdict(CLAIM, planted(0)[0], TABLE, anchors="dropped") == "refuted"
