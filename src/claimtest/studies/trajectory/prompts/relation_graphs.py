"""Two-hop relation graphs, after the designs of Zhao et al. (arXiv:2610.26866)."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from claimtest.data.source import Request, data_set
from claimtest.studies.trajectory.prompts import relation_balanced, relation_paper
from claimtest.studies.trajectory.prompts.counterbalance import Plan, ordered
from claimtest.studies.trajectory.prompts.generated import Design, GeneratedSet, Item

LABEL_COUNT = 12
LABELS = (
    *("Red", "Blue", "Green", "Yellow", "North", "South", "East", "West"),
    *("Copper", "Silver", "Gold", "Iron", "Black", "White", "Stone", "Steel", "Brown", "Wood"),
)
NAMES = (
    *(("Tom", "Mary", "Paul"), ("Anna", "John", "Kate"), ("Mark", "Sarah", "Luke")),
    *(("Jane", "Peter", "Amy"), ("Sam", "Laura", "Eric"), ("Lisa", "David", "Ruth")),
    *(("Jack", "Helen", "Carl"), ("Maria", "James", "Sue"), ("Adam", "Emily", "Joe")),
    *(("Susan", "Henry", "Kim"), ("Dan", "Rachel", "Greg"), ("Julia", "Frank", "Beth")),
    *(("Tim", "Karen", "Neil"), ("Linda", "Brian", "Joan"), ("Max", "Nancy", "Fred")),
    *(("Lucy", "Simon", "Ann"), ("Ian", "Jessica", "Roy"), ("Carol", "Kevin", "Jean")),
    *(("Alan", "Martha", "Ted"), ("Diana", "Steve", "Lee")),
)

_RIVALS = ("competition_balanced", "direct_conflict")
_TIES = (*_RIVALS, "source_claim", "equal_evidence")
_CLOSURES = ("closure_update", "closure_override", "exception_override")
_REVERSALS = (*_CLOSURES, "direct_negative")


def _classes(**conditions: Sequence[str]) -> dict[str, str]:
    return {condition: kind for kind, members in conditions.items() for condition in members}


@data_set("relation-graphs")
class RelationGraphs(GeneratedSet):
    """The observation set: 80 graphs in 12 conditions."""

    design = Design(
        "relation-graphs",
        size=80,
        classes=_classes(
            stable=("clean", "rename", "paraphrase", "irrelevant", "weak_distractor"),
            competition=_TIES,
            closure=_CLOSURES,
        ),
    )
    phrase_pairs: ClassVar[int] = 4
    templates: ClassVar[Mapping[str, Sequence[str]]] = relation_paper.TEMPLATES

    def answer_words(self, request: Request) -> list[str]:
        return self.single_tokens(request, LABELS, LABEL_COUNT)

    def paper_plan(self, group: int) -> Plan:
        # Pairs repeat every 6 groups and phrases every 4 or 6; this pattern crosses both evenly.
        odd = (group + group // 6 + group // 12) % 2 == 1
        return Plan(group, group % self.design.pairs, competitor_first=self.order == "both" and odd)

    def item(self, plan: Plan, condition: str, words: Sequence[str]) -> Item:
        one, other, spare = (words[(2 * plan.pair + step) % len(words)] for step in range(3))
        lead, competitor = ordered(one, other, swap=plan.roles_swapped)
        offered = ordered(lead, competitor, swap=plan.competitor_first)
        prompt = self._template(plan, condition).format(
            **self._names(plan.group),
            **self._phrases(plan),
            lead=lead,
            competitor=competitor,
            spare=spare,
            one=offered[0],
            two=offered[1],
        )
        answer = "" if condition in _TIES else competitor if condition in _REVERSALS else lead
        return Item(prompt, lead, competitor, answer)

    def _template(self, plan: Plan, condition: str) -> str:
        if self.form == "paper":
            return "\n".join(self.templates[condition])
        decoy = self.design.decoy(plan, condition)
        return "\n".join(relation_balanced.template(plan, condition, decoy))

    def _phrases(self, plan: Plan) -> dict[str, str]:
        if self.form == "paper":
            first, second = relation_paper.PHRASES[plan.group % self.phrase_pairs]
            return {"first": first, "second": second}
        family = relation_balanced.FAMILIES[plan.wording]
        return {"first": family.first, "second": family.second, "idle": family.idle}

    def _names(self, group: int) -> dict[str, str]:
        """Every triple meets every phrase pair once, and the first groups differ in their names."""
        triples = self.design.size // self.phrase_pairs
        turn, phrases = divmod(group, self.phrase_pairs)
        triple = NAMES[(turn + phrases * (triples // self.phrase_pairs)) % triples]
        return dict(zip("abd", triple, strict=True))


@data_set("relation-graphs-b")
class RelationGraphsB(RelationGraphs):
    """The intervention set: 96 graphs in 10 conditions, split into training and test graphs."""

    design = Design(
        "relation-graphs-b",
        size=96,
        classes=_classes(
            stable=("clean", "paraphrase", "redundant", "irrelevant"),
            competition=("weak_distractor", *_RIVALS),
            closure=_CLOSURES,
        ),
        smoke=16,
        quick=32,
        test_groups=frozenset(
            {0, 4, 9, 10, 11, 12, 15, 18, 22, 26, 30, 31, 33, 39, 40}
            | {42, 45, 53, 64, 67, 68, 69, 73, 77, 79, 80, 85, 88, 94}
        ),
    )
    phrase_pairs = 6
    templates = relation_paper.SET_B_TEMPLATES


@data_set("relation-graphs-432")
class RelationGraphs432(RelationGraphs):
    """36 graphs in 12 conditions, seven of them stable."""

    design = Design(
        "relation-graphs-432",
        size=36,
        classes=_classes(
            stable=(
                *("clean", "rename", "permuted", "redundant"),
                *("irrelevant", "paraphrase", "weak_distractor"),
            ),
            competition=_RIVALS,
            closure=_CLOSURES,
        ),
    )


@data_set("relation-graphs-768")
class RelationGraphs768(RelationGraphs):
    """96 graphs in 8 conditions. The paper calls the classes positive, critical and negative."""

    design = Design(
        "relation-graphs-768",
        size=96,
        classes=_classes(
            stable=("clean", "redundant"),
            competition=(*_RIVALS, "equal_evidence"),
            closure=("closure_update", "closure_override", "direct_negative"),
        ),
    )
    phrase_pairs = 6
