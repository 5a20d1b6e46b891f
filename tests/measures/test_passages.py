import re
from dataclasses import replace

import pytest

from claimtest.data.table import Table
from claimtest.engine.model import Model
from claimtest.errors import DataError
from claimtest.measures.base import Trial
from claimtest.measures.passages import passage_table, passages
from claimtest.models.runtime import Runtime
from claimtest.run.workspace import SHIPPED, Workspace
from claimtest.store import Store


@pytest.fixture
def trial(tmp_path):
    rows = [
        {"group": group, "prompt": "".join(f" {group}:{word}." for word in range(100 + 20 * group))}
        for group in range(16)
    ]
    corpus, card = Table.of("numbers", rows), Workspace(SHIPPED).cards["tiny-gpt2"].card
    return Trial(Model("tiny", card, Runtime(Store(tmp_path), "cpu")).reading(corpus), corpus)


def test_passages_come_from_their_own_document_and_never_overlap(trial):
    cut = passages(trial, 200, 32)
    assert cut.tokens.shape == (200, 32)
    words = [re.findall(r" (\d+):(\d+)\.", trial.model.tokenizer.decode(ids)) for ids in cut.tokens]
    assert [{group for group, _ in own} for own in words] == [{group} for group in cut.groups]
    assert len({word for own in words for word in own}) == sum(map(len, words))


def test_the_parts_share_no_document_and_each_document_gives_a_passage(trial):
    found = [set(passages(trial, 10, 16, part).groups) for part in ("train", "calibration", "test")]
    assert [len(groups) for groups in found] == [10, 2, 4]
    assert len(set.union(*found)) == 16


def test_too_many_or_too_long_passages_are_refused(trial):
    with pytest.raises(DataError, match="too short"):
        passages(trial, 2000, 32)
    with pytest.raises(DataError, match="takes 1024 tokens"):
        passages(trial, 1, 2000)


@pytest.mark.parametrize("bos", [False, True])
def test_a_table_of_passages_encodes_to_the_ids_that_were_cut(trial, bos):
    trial = replace(trial, data=replace(trial.data, bos=bos))
    cut, table = passages(trial, 20, 16), passage_table(trial, 20, 16)
    assert trial.model.encode(table) == cut.prompts
    assert list(table["group"]) == list(cut.groups)
    assert set(cut.tokens[:, 0] == trial.model.tokenizer.eos_token_id) == {bos}
    documents = dict(zip(trial.data["group"], trial.data["prompt"], strict=True))
    assert all(table["prompt"][row] in documents[table["group"][row]] for row in range(20))
    with pytest.raises(DataError, match="no text to cut passages from"):
        passages(replace(trial, data=table), 1, 4)
