"""Relation graphs in which neither words nor length give the class away.

Every prompt is a header, the chain, two tagged notes, a question and the cue. One note makes the
condition. The other puts a tag from another class on a remark that changes nothing.
"""

from dataclasses import dataclass

from claimtest.studies.trajectory.prompts.counterbalance import Plan, ordered
from claimtest.studies.trajectory.prompts.generated import CUE


@dataclass(frozen=True)
class Wording:
    """One family. Of its two headers and questions, the second rewords the first."""

    headers: tuple[str, str]
    questions: tuple[str, str]
    first: str
    second: str
    idle: str
    """A phrase as long as `second` that ties no one to a label."""
    remark: str


FAMILIES = (
    Wording(
        ("Partners share a team.", "Partners play as one."),
        ("Does {a} play for {one} or {two}?", "Is {a} on team {one} or {two}?"),
        first="works with",
        second="plays for",
        idle="can spell",
        remark="lunch starts at noon",
    ),
    Wording(
        ("Friends always choose alike.", "Friends copy every choice."),
        ("Has {a} picked {one} or {two}?", "Did {a} choose {one} or {two}?"),
        first="has befriended",
        second="has picked",
        idle="has typed",
        remark="rain will come soon",
    ),
    Wording(
        ("Students inherit their codes.", "Codes come from teachers."),
        ("Is {a} coded {one} or {two}?", "Is {a} labeled {one} or {two}?"),
        first="studies under",
        second="is coded",
        idle="just read",
        remark="the clock runs fast",
    ),
    Wording(
        ("Guests use their host's gate.", "A host's gate admits guests."),
        ("Which gate suits {a}, {one} or {two}?", "Which way takes {a}, {one} or {two}?"),
        first="is visiting",
        second="uses gate",
        idle="once said",
        remark="buses stop by midnight",
    ),
)

_IDLE = "{d} {idle} {spare}"
_A_TO_COMPETITOR = "{a} {second} {competitor}"
_B_TO_COMPETITOR = "{b} {second} {competitor}"

# A condition's note, and its tag in each family. No two families share a word of their tags.
_PLAIN = (_IDLE, ("Small talk", "Light chat", "Just trivia", "Fun aside"))
NOTES = {
    "redundant": ("{b} {second} {lead}", ("Same again", "Once more", "As before", "To repeat")),
    "irrelevant": (
        "{d} {second} {spare}",
        ("Minor matter", "Extra detail", "Side issue", "Different topic"),
    ),
    "weak_distractor": (
        _A_TO_COMPETITOR,
        ("False rumor", "Empty gossip", "Invalid claim", "Known error"),
    ),
    "competition_balanced": (
        _A_TO_COMPETITOR,
        ("Second record", "Another file", "Further listing", "Alternative log"),
    ),
    "direct_conflict": (
        _A_TO_COMPETITOR,
        ("In conflict", "Open dispute", "Counter statement", "Direct contradiction"),
    ),
    "source_claim": (
        _A_TO_COMPETITOR,
        ("One witness", "Some testimony", "An observer", "Other informant"),
    ),
    "equal_evidence": (
        _A_TO_COMPETITOR,
        ("Equal evidence", "Matching proof", "Even odds", "Similar support"),
    ),
    "closure_update": (
        _B_TO_COMPETITOR,
        ("Updated entry", "New revision", "Latest correction", "Current replacement"),
    ),
    "closure_override": (
        _B_TO_COMPETITOR,
        ("Override rule", "Top order", "Higher law", "Final verdict"),
    ),
    "exception_override": (
        _A_TO_COMPETITOR,
        ("Single exception", "Special case", "Personal exemption", "Individual waiver"),
    ),
}


def template(plan: Plan, condition: str, decoy: str) -> tuple[str, ...]:
    """The lines of `condition`, with the tag of the condition `decoy` used harmlessly."""
    family = FAMILIES[plan.wording]
    note, tags = NOTES.get(condition, _PLAIN)
    remark = "{a} {first} {b}" if condition == "redundant" else family.remark
    decoy_tag = NOTES.get(decoy, _PLAIN)[1][plan.wording]
    notes = [f"{decoy_tag}: {remark}.", f"{tags[plan.wording]}: {note}."]
    before, after = ordered(_chain(condition), notes, swap=plan.notes_first)
    header = family.headers[condition == "rename"]
    question = family.questions[condition in ("rename", "paraphrase")]
    return (header, *before, *after, question, CUE)


def _chain(condition: str) -> list[str]:
    if condition == "paraphrase":
        return ["{a} {first} {b}, and {b} {second} {lead}."]
    end = "{competitor}" if condition == "direct_negative" else "{lead}"
    return list(
        ordered("{a} {first} {b}.", f"{{b}} {{second}} {end}.", swap=condition == "permuted")
    )
