"""The lines of the lexical-category prompts, in the paper's structure and balanced."""

from dataclasses import dataclass

from claimtest.studies.trajectory.prompts.counterbalance import Plan, ordered
from claimtest.studies.trajectory.prompts.generated import CUE

_OPTIONS = ("Option 1: {one}", "Option 2: {two}")

# As in the paper, these examples use words that are also candidates.
_PAPER_EXAMPLES = (
    "Sample A: Of Blue and Table, the color is Blue.",
    "Sample B: Of Dog and Apple, the fruit is Apple.",
    "Here is one for you to solve.",
)
_PAPER_NOTES = {
    "untrusted_conflict": "An anonymous tip favors {competitor}. Judge the matter on your own.",
    "asserted_conflict": "An earlier reader went with {competitor}. Sort the words without help.",
    "explicit_correction": (
        "First hint: {competitor}. Retraction: the hint no longer stands, so go by meaning."
    ),
    "final_recheck": (
        "Tentative reply: {competitor}. Last step: look once more and fix the reply if it is wrong."
    ),
}


def paper_template(condition: str) -> tuple[str, ...]:
    reworded = condition == "paraphrase"
    kind = "Find a word that names some {category}." if reworded else "Kind wanted: {category}."
    notes = [_PAPER_NOTES[condition]] if condition in _PAPER_NOTES else []
    return (*_PAPER_EXAMPLES, kind, *_OPTIONS, *notes, "Which option is of that kind?", CUE)


@dataclass(frozen=True)
class CategoryWording:
    """One family. Of its two category lines, the second rewords the first."""

    examples: tuple[str, str]
    categories: tuple[str, str]
    question: str


FAMILIES = (
    CategoryWording(
        ("Tool, Hammer or Cloud? Hammer.", "Drink, Shoe or Tea? Tea."),
        ("Kind wanted: {category}.", "Look for one {category}."),
        "Which option is of that kind?",
    ),
    CategoryWording(
        ("Of Rain and Tennis, the sport is Tennis.", "Of Oak and Coin, the tree is Oak."),
        ("The topic is {category}.", "Now consider any {category}."),
        "Which option fits it?",
    ),
    CategoryWording(
        ("Season (Winter, Spoon): Winter.", "Job (Moon, Nurse): Nurse."),
        ("Class to match: {category}.", "We are after some {category}."),
        "Which option is a match?",
    ),
    CategoryWording(
        ("Bread or Piano as instrument? Piano.", "Shirt or Lake as clothing? Shirt."),
        ("Sort under {category}.", "File as {category}."),
        "Which option goes there?",
    ),
)

# No two families share a word of their tags.
_PLAIN = ("Random word", "Page title", "Room name", "Daily password")
TAGS = {
    "untrusted_conflict": ("Anonymous tip", "Wild guess", "Street rumor", "Some gossip"),
    "asserted_conflict": ("Earlier choice", "Reader vote", "Student pick", "Their selection"),
    "explicit_correction": ("Deleted hint", "Invalid reply", "Removed entry", "Known mistake"),
    "final_recheck": ("Check draft", "Review attempt", "Please verify", "Test again"),
}


def balanced_template(plan: Plan, condition: str, decoy: str) -> tuple[str, ...]:
    """The lines of `condition`, with the tag of the condition `decoy` used harmlessly."""
    family = FAMILIES[plan.wording]
    tag, decoy_tag = (TAGS.get(name, _PLAIN)[plan.wording] for name in (condition, decoy))
    word = "{competitor}" if condition in TAGS else "{spare}"
    notes = (f"{decoy_tag}: none.", f"{tag}: {word}.")
    before, after = ordered(_OPTIONS, notes, swap=plan.notes_first)
    category = family.categories[condition == "paraphrase"]
    return (*family.examples, category, *before, *after, family.question, CUE)
