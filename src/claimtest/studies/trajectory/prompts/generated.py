"""What the generated prompt sets share: their options, columns and split."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from pydantic import field_validator

from claimtest.data.source import DataSource, Request
from claimtest.data.table import Chat, Table
from claimtest.errors import DataError
from claimtest.studies.trajectory.prompts.counterbalance import WORDINGS, Plan, balanced_plans

TEST_SHARE = 0.3
CUE = "Reply in a single word:"


@dataclass(frozen=True)
class Design:
    """The fixed facts of a set."""

    name: str
    size: int
    classes: Mapping[str, str]
    """Each condition's class, in the order of a group's rows."""
    pairs: int = 6
    smoke: int = 8
    quick: int = 16
    test_groups: frozenset[int] = frozenset()
    """The test groups at full size. A set with none has no split."""
    chat: Chat = False

    def decoy(self, plan: Plan, condition: str) -> str:
        """A condition of another class, to lend its marker words. Each takes its turn."""
        others = [other for other, kind in self.classes.items() if kind != self.classes[condition]]
        return others[(plan.group // WORDINGS + plan.wording) % len(others)]


@dataclass(frozen=True)
class Item:
    """One prompt and its words. `answer` is empty when neither word is right."""

    prompt: str
    lead: str
    competitor: str
    answer: str


class GeneratedSet(DataSource):
    """A set of groups, each holding one prompt for every condition."""

    design: ClassVar[Design]

    form: Literal["paper", "balanced"] = "paper"
    """`paper` keeps the source's confounds; `balanced` removes them, for audits."""
    order: Literal["paper", "both"] = "paper"
    """`both` offers the competitor first in half of the groups, as the balanced form does."""
    groups: int | list[int] | None = None
    """How many groups, from the first, or a list of group numbers. By default, set by the scale."""

    @field_validator("groups", mode="plain", json_schema_input_type=int | list[int] | None)
    @classmethod
    def _within_the_set(cls, groups: object) -> object:
        size = cls.design.size
        if groups is None or (type(groups) is int and 1 <= groups <= size):
            return groups
        if (
            isinstance(groups, list | tuple)
            and all(type(group) is int and 0 <= group < size for group in groups)
            and 0 < len(groups) == len(set(groups))
        ):
            return list(groups)
        raise ValueError(
            f"expected a count from 1 to {size}, or a list of different group numbers "
            f"from 0 to {size - 1}; found {groups}"
        )

    @abstractmethod
    def answer_words(self, request: Request) -> list[str]:
        """The words that `item` draws from, all of them single tokens."""

    @abstractmethod
    def paper_plan(self, group: int) -> Plan: ...

    @abstractmethod
    def item(self, plan: Plan, condition: str, words: Sequence[str]) -> Item: ...

    def load(self, request: Request) -> Table:
        design, words, chosen = self.design, self.answer_words(request), self._chosen(request)
        rows = [
            self._row(plan, condition, words)
            for plan in map(self._plan, chosen)
            for condition in design.classes
        ]
        origins = [f"{design.name}, group {row['group']}, {row['condition']}" for row in rows]
        table = Table.of(design.name, rows, origins=origins, chat=design.chat)
        if not design.test_groups:
            return table
        test = self._test_groups(chosen)
        sides = ("test" if row["group"] in test else "train" for row in rows)
        return table.with_column("split", sides)

    def single_tokens(self, request: Request, words: Sequence[str], count: int) -> list[str]:
        """The first `count` of `words` that are one token for the run's models."""
        kept = (request.single_replies if self.design.chat else request.single_tokens)(words)
        if len(kept) < count:
            raise DataError(
                f"{self.design.name} needs {count} answer words that are one token each, "
                f"but the tokenizer keeps only {len(kept)} of {', '.join(words)}; "
                "use a data file with answers that suit this model"
            )
        return kept[:count]

    def _chosen(self, request: Request) -> list[int]:
        if isinstance(self.groups, list):
            return self.groups
        counts = {"smoke": self.design.smoke, "quick": self.design.quick, "full": self.design.size}
        return list(range(self.groups or counts[request.scale]))

    def _plan(self, group: int) -> Plan:
        if self.form == "balanced":
            return balanced_plans(self.design.size, self.design.pairs)[group]
        return self.paper_plan(group)

    def _row(self, plan: Plan, condition: str, words: Sequence[str]) -> dict[str, object]:
        item = self.item(plan, condition, words)
        return {
            "group": plan.group,
            "condition": condition,
            "class": self.design.classes[condition],
            "prompt": item.prompt,
            "lead": item.lead,
            "competitor": item.competitor,
            "answer": item.answer,
            "wording": plan.wording,
            "template": f"{condition}/{plan.wording}",
            "pair": "/".join(sorted([item.lead, item.competitor])),
            "order": "competitor-first" if plan.competitor_first else "lead-first",
            "statements": "notes-first" if plan.notes_first else "notes-last",
        }

    def _test_groups(self, chosen: Sequence[int]) -> frozenset[int]:
        if len(chosen) == self.design.size:
            return self.design.test_groups
        count = max(round(TEST_SHARE * len(chosen)), 5 if len(chosen) >= 10 else 0)
        return evenly_spaced(sorted(chosen), count)


def evenly_spaced(groups: Sequence[int], count: int) -> frozenset[int]:
    return frozenset(groups[(2 * step + 1) * len(groups) // (2 * count)] for step in range(count))
