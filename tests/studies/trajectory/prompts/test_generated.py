from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from claimtest.data.source import SETS, Request
from claimtest.errors import DataError
from claimtest.studies.trajectory.prompts import lexical_wordings, relation_balanced

A, B, C = "relation-graphs", "relation-graphs-b", "lexical-categories"
SHAPES = {
    A: (80, 12),
    B: (96, 10),
    C: (64, 6),
    "relation-graphs-432": (36, 12),
    "relation-graphs-768": (96, 8),
}


def load(name, scale="full", **options):
    return SETS[name](**options).load(Request(scale))


def clean(table):
    return table.take(table["condition"] == "clean")


def crossed(table, *columns):
    return Counter(zip(*(table[column] for column in columns), strict=True))


def class_accuracy(table, features, held_out):
    predicted = cross_val_predict(
        LogisticRegression(class_weight="balanced", max_iter=1000),
        features,
        table["class"],
        groups=table[held_out],
        cv=GroupKFold(4),
    )
    return balanced_accuracy_score(table["class"], predicted)


def words(table):
    return CountVectorizer().fit_transform(table["prompt"])


def lengths(table):
    return np.array([[len(prompt.split())] for prompt in table["prompt"]])


@pytest.mark.parametrize("form", ["paper", "balanced"])
@pytest.mark.parametrize("name", SHAPES)
def test_a_set_is_adjacent_groups_of_distinct_prompts_that_open_with_the_anchor(name, form):
    table, (groups, conditions) = load(name, form=form), SHAPES[name]
    assert list(table["group"]) == [str(g) for g in range(groups) for _ in range(conditions)]
    assert list(table.anchors()) == [
        g * conditions for g in range(groups) for _ in range(conditions)
    ]
    assert len(set(table["prompt"])) == len(table)
    assert all(table["lead"] != table["competitor"])


@pytest.mark.parametrize("options", [{}, {"order": "both"}, {"form": "balanced"}])
@pytest.mark.parametrize("name", [A, B])
def test_the_order_column_tells_how_the_question_offers_the_words(name, options):
    table = load(name, **options)
    for prompt, lead, competitor, order in crossed(table, "prompt", "lead", "competitor", "order"):
        assert (f"{lead} or {competitor}" in prompt) == (order == "lead-first")


def test_the_right_answer_follows_the_class():
    table = load(A)
    right = {"stable": table["lead"], "closure": table["competitor"], "competition": ""}
    for kind, answers in right.items():
        assert all((table["answer"] == answers)[table["class"] == kind])


@pytest.mark.parametrize(
    ("name", "scale", "train", "test"),
    [(B, "full", 67, 29), (C, "full", 44, 20), (B, "quick", 22, 10), (C, "smoke", 11, 5)],
)
def test_the_split_keeps_groups_whole(name, scale, train, test):
    sides = Counter(side for _, side in crossed(load(name, scale), "group", "split"))
    assert sides == {"train": train, "test": test}


def test_a_listed_group_is_the_same_as_in_the_full_set():
    full = load(A, form="balanced")
    chosen = load(A, form="balanced", groups=[2, 51])
    assert list(chosen["prompt"]) == list(full["prompt"][np.isin(full["group"], ["2", "51"])])


@pytest.mark.parametrize("groups", [0, 81, True, [], [1, 1], [80], [-1], "all"])
def test_groups_outside_the_set_are_refused(groups):
    with pytest.raises(ValidationError, match="a count from 1 to 80"):
        SETS[A](groups=groups)


def test_a_split_word_gives_way_to_a_spare():
    request = Request("full", lambda words: [word for word in words if word != "Copper"])
    table = SETS[A]().load(request)
    assert len(set(table["pair"])) == 6
    assert not any("Copper" in prompt for prompt in table["prompt"])


@pytest.mark.parametrize("name", [A, C])
def test_too_few_single_tokens_is_a_clear_error(name):
    with pytest.raises(DataError, match="keeps only 2 of"):
        SETS[name]().load(Request("full", *[lambda words: list(words[:2])] * 2))


@pytest.mark.parametrize("name", [A, B, C])
def test_words_and_length_give_the_class_away_only_in_the_paper_form(name):
    paper, balanced = load(name), load(name, form="balanced")
    assert class_accuracy(paper, words(paper), "group") > 0.98
    assert class_accuracy(paper, lengths(paper), "group") > 0.5
    assert class_accuracy(balanced, words(balanced), "wording") < 0.45
    assert class_accuracy(balanced, lengths(balanced), "wording") < 0.4


@pytest.mark.parametrize(
    "tags",
    [[tags for _, tags in relation_balanced.NOTES.values()], lexical_wordings.TAGS.values()],
)
def test_families_share_no_marker_words(tags):
    families = [set(" ".join(family).lower().split()) for family in zip(*tags, strict=True)]
    assert not any(one & other for one, other in combinations(families, 2))


@pytest.mark.parametrize("name", [A, B, C])
def test_the_balanced_form_has_one_cue_and_crosses_its_settings_evenly(name):
    table = load(name, form="balanced", groups=16)
    assert len({prompt.splitlines()[-1] for prompt in table["prompt"]}) == 1
    assert len(crossed(table, "group", "wording")) == 16
    assert list(crossed(clean(table), "wording", "order", "statements").values()) == [1] * 16


def test_twelve_balanced_graphs_show_every_pair_in_both_roles_and_two_wordings():
    table = clean(load(A, form="balanced", groups=12))
    assert len(set(table["pair"])) == 6
    assert len(crossed(table, "pair", "lead")) == len(crossed(table, "pair", "wording")) == 12


def test_both_orders_meet_every_pair_where_the_paper_has_one():
    assert set(load(A)["order"]) == {"lead-first"}
    table = clean(load(A, order="both", groups=12))
    assert list(crossed(table, "pair", "order").values()) == [1] * 12


def test_only_the_paper_form_has_a_word_in_two_categories_and_candidates_in_its_examples():
    paper, balanced = load(C), load(C, form="balanced")
    assert "Apple/Orange" in paper["pair"]
    assert "Orange" not in balanced["lead"]
    for table, reused in ((paper, True), (balanced, False)):
        examples = " ".join(line for text in table["prompt"] for line in text.splitlines()[:2])
        assert any(word in examples for word in set(table["lead"])) == reused
