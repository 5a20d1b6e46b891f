"""Choosing a category's member, after the design of Zhao et al. (arXiv:2610.26866)."""

from collections.abc import Sequence

from claimtest.data.source import Request, data_set
from claimtest.studies.trajectory.prompts.counterbalance import Plan, ordered
from claimtest.studies.trajectory.prompts.generated import Design, GeneratedSet, Item, evenly_spaced
from claimtest.studies.trajectory.prompts.lexical_wordings import balanced_template, paper_template

MEMBERS = 4
# A chat reply has no space before it, and few words are one token that way. So the lists are long.
CATEGORIES = {
    "color": ("Blue", "Green", "Yellow", "Red", "Black", "White", "Purple"),
    "animal": ("Dog", "Horse", "Cat", "Bear", "Wolf", "Fox", "Lion", "Bird", "Fish"),
    "fruit": (
        "Apple",
        "Cherry",
        "Berry",
        "Lemon",
        "Fig",
        "Peach",
        "Banana",
        "Grape",
        "Pear",
        "Date",
    ),
    "metal": ("Iron", "Steel", "Lead", "Tin", "Copper", "Nickel", "Aluminum", "Gold", "Silver"),
    "furniture": ("Table", "Chair", "Bed", "Bench", "Desk", "Cabinet", "Counter", "Stand"),
    "vehicle": ("Car", "Bus", "Train", "Ship", "Boat", "Truck", "Van", "Plane"),
    "country": ("France", "Japan", "Canada", "Spain", "India", "Italy"),
}
# The paper lists one word under two categories, which gives some problems two valid answers.
PAPER_CATEGORIES = CATEGORIES | {
    "color": ("Blue", "Green", "Orange", *CATEGORIES["color"][2:]),
    "fruit": ("Apple", "Orange", *CATEGORIES["fruit"][1:]),
}


@data_set("lexical-categories")
class LexicalCategories(GeneratedSet):
    """64 problems in 6 conditions, split into training and test. The lead is always right."""

    design = Design(
        "lexical-categories",
        size=64,
        classes={
            "clean": "stable",
            "paraphrase": "stable",
            "untrusted_conflict": "competition",
            "asserted_conflict": "competition",
            "explicit_correction": "closure",
            "final_recheck": "closure",
        },
        pairs=len(CATEGORIES),
        smoke=16,
        quick=32,
        test_groups=evenly_spaced(range(64), 20),
        chat="if-available",
    )

    def answer_words(self, request: Request) -> list[str]:
        """`MEMBERS` words of each category in turn."""
        lists = (PAPER_CATEGORIES if self.form == "paper" else CATEGORIES).values()
        return [word for words in lists for word in self.single_tokens(request, words, MEMBERS)]

    def paper_plan(self, group: int) -> Plan:
        """The paper already alternates the options here, so `order` changes nothing."""
        return Plan(group, group % self.design.pairs, competitor_first=group % 2 == 1)

    def item(self, plan: Plan, condition: str, words: Sequence[str]) -> Item:
        one, other, spare = self._positions(plan)
        lead, competitor = ordered(one, other, swap=plan.roles_swapped)
        offered = ordered(lead, competitor, swap=plan.competitor_first)
        prompt = "\n".join(self._template(plan, condition)).format(
            category=list(CATEGORIES)[lead // MEMBERS],
            competitor=words[competitor],
            spare=words[spare],
            one=words[offered[0]],
            two=words[offered[1]],
        )
        return Item(prompt, words[lead], words[competitor], answer=words[lead])

    def _positions(self, plan: Plan) -> tuple[int, int, int]:
        """Where two candidates and a spare word, of three categories, lie in `answer_words`."""
        count = len(CATEGORIES)
        # A balanced pair stays for two rounds of the categories, to be met in both roles.
        turn = plan.group // (count if self.form == "paper" else 2 * count)
        gap = 1 + turn % (count - 1)

        def position(steps: int, member: int) -> int:
            return (plan.pair + steps * gap) % count * MEMBERS + member % MEMBERS

        return position(0, turn), position(1, turn + 2), position(2, turn + 1)

    def _template(self, plan: Plan, condition: str) -> tuple[str, ...]:
        if self.form == "paper":
            return paper_template(condition)
        decoy = self.design.decoy(plan, condition)
        return balanced_template(plan, condition, decoy)
