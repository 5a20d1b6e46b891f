from pathlib import Path

import pytest


def test_every_kind_is_listed_and_a_broken_claim_hides_no_other(claimtest, new_workspace):
    Path("claims/broken.yaml").write_text("statement: [")
    lines = [line.split() for line in claimtest("list").out.splitlines() if line]
    names = {words[0] for words in lines}
    assert {"agreement", "logit-difference", "untrained", "gpt2", "relation-graphs"} <= names
    assert ["broken", "(has", "mistakes;"] in [words[:3] for words in lines]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (("measures", "logit-difference"), "Choices: own, mismatched. (default own)"),
        (("measures", "logit-difference"), "(no effect: 0.5)"),
        (("data", "relation-graphs"), "Choices: paper, balanced."),
    ],
)
def test_one_entry_is_shown_in_full(claimtest, new_workspace, words, expected):
    assert expected in " ".join(claimtest("list", *words).out.split())


def test_an_unknown_name_is_an_error(claimtest, new_workspace):
    said = claimtest("list", "audits", "untrianed")
    assert (said.status, said.err) == (1, 'unknown name "untrianed"; did you mean "untrained"?\n')


@pytest.mark.parametrize(
    ("kind", "general", "of_a_study"),
    [
        ("measures", "weight-difference", "absorption"),
        ("audits", "zero-ablation", "aligned-operator"),
        ("data", "state-of-the-union", "lexical-categories"),
    ],
)
def test_general_things_come_before_a_studys(claimtest, kind, general, of_a_study):
    listed = claimtest("list", kind).out
    assert listed.index(general) < listed.index(" study\n") < listed.index(of_a_study)


def test_so_they_do_among_the_choices_after_a_mistake(claimtest):
    said = claimtest("list", "measures", "qqq").err
    assert said.index("weight-difference") < said.index("absorption")
