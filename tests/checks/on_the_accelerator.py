"""Run by test_accelerator.py in a process of its own, since the backend would outlive them."""

import json

import pytest
import torch

from checks.accelerator import NAME
from checks.devices import evidence
from checks.evidence import ON_ANOTHER_DEVICE, disagreements
from claimtest.engine import changes, model
from claimtest.run.workspace import SHIPPED
from claimtest.spec.claim import spell_out_measure
from claimtest.spec.document import read_document

EDIT, TRAINING = "literature/ioi-name-movers", "conductor/weight-change-gpt2"
SMALLER = {TRAINING: {"seeds": 1, "epochs_a": 1, "epochs_b": 1, "sample_length": 5}}


@pytest.fixture
def rows(tmp_path):
    def rows(name, device, card="tiny-gpt2"):
        claim = read_document(SHIPPED / "claims" / f"{name}.yaml").data
        claim |= {"audits": [], "tags": name.split("/")[:-1]}
        claim["measure"] = spell_out_measure(claim["measure"]) | SMALLER.get(name, {})
        (tmp_path / "claim.yaml").write_text(json.dumps(claim))
        return evidence([tmp_path / "claim.yaml"], card, device)

    return rows


@pytest.mark.parametrize(
    ("claim", "card"),
    [
        ("trajectory/chord-alignment", "tiny-gemma"),
        (EDIT, "tiny-llama"),
        ("trajectory/permuted-rows-same-flow", "tiny-qwen"),
        ("conductor/tail-energy", "char-gpt"),
        (TRAINING, "tiny-gpt2"),
    ],
)
def test_a_claim_gives_the_evidence_that_it_gives_on_the_cpu(rows, claim, card):
    found = rows(claim, NAME, card)
    assert [row.provenance.device for row in found] == [NAME]
    assert disagreements(rows(claim, "cpu", card), found, ON_ANOTHER_DEVICE) == []


def left_behind(values, states):
    return torch.tensor(values, dtype=states.dtype)


def in_float64(values, states):
    return torch.tensor(values, dtype=torch.float64, device=states.device)


def not_brought_back(self, ids):
    return self.network.head.weight[ids].numpy()


@pytest.mark.parametrize(
    ("claim", "place", "fault", "complaint"),
    [
        (EDIT, (changes, "tensor_like"), left_behind, "one device"),
        (EDIT, (changes, "tensor_like"), in_float64, "float64"),
        ("trajectory/dominance-axis", (model, "_head_rows"), not_brought_back, "to numpy"),
    ],
)
def test_a_planted_misplacement_is_an_error(rows, claim, place, fault, complaint, monkeypatch):
    monkeypatch.setattr(*place, fault)
    [row] = rows(claim, NAME)
    assert (row.verdict, complaint in row.reason) == ("error", True), row.reason
