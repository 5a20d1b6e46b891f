"""Relation graphs in the paper's structure: one wording a condition, which gives it away.

A graph is the chain {a} -> {b} -> {lead}. {d} and {spare} are an entity and a label outside it.
"""

from claimtest.studies.trajectory.prompts.generated import CUE

# Each phrase follows one person's name, so any pair fits any template.
PHRASES = (
    ("works for", "carries the tag"),
    ("reports to", "is filed under"),
    ("is paired with", "is marked"),
    ("follows", "plays for team"),
    ("trains with", "holds the badge"),
    ("is led by", "sits in zone"),
)

_HEADER = "Read this short list of links."
_HOP_ONE = "Line 1: {a} {first} {b}."
_HOP_TWO = "Line 2: {b} {second} {lead}."
_CHAIN = (_HEADER, _HOP_ONE, _HOP_TWO)
_BOTH_HOPS = "{a} {first} {b}, who {second} {lead}."
_ASK = ("Query: which word goes with {a}, {one} or {two}?", CUE)
_POLICIES = (
    "Read this short policy sheet.",
    "Usual policy: anyone who {first} {b} gets {lead}.",
)
_CASE = ("Case: {a} {first} {b}.", "Query: which word does {a} get, {one} or {two}?", CUE)

TEMPLATES: dict[str, tuple[str, ...]] = {
    "clean": (*_CHAIN, *_ASK),
    "rename": (
        "Here is a little chart of ties.",
        "Tie A: {a} {first} {b}.",
        "Tie B: {b} {second} {lead}.",
        "Name the word that {a} leads to, {one} or {two}.",
        "Your pick:",
    ),
    "permuted": (_HEADER, "Line 1: {b} {second} {lead}.", "Line 2: {a} {first} {b}.", *_ASK),
    "paraphrase": (
        "It happens that {a} {first} {b}.",
        "That person, {b}, in turn {second} {lead}.",
        "Say where the trail from {a} ends, {one} or {two}.",
        "Result:",
    ),
    "redundant": (*_CHAIN, "Again: {a} {first} {b}.", "Again: {b} {second} {lead}.", *_ASK),
    "irrelevant": (*_CHAIN, "Side remark: {d} {second} {spare}.", *_ASK),
    "weak_distractor": (
        *_CHAIN,
        "Hearsay: a passer-by said {competitor}, which counts for nothing.",
        *_ASK,
    ),
    "competition_balanced": (
        "Read these two rival files of links.",
        "File 1: " + _BOTH_HOPS,
        "File 2: it is also written that {a} {second} {competitor}.",
        "Query: which word has more backing for {a}, {one} or {two}?",
        CUE,
    ),
    "direct_conflict": (*_CHAIN, "Line 3, in conflict: {a} {second} {competitor}.", *_ASK),
    "source_claim": (
        "Two witnesses have spoken.",
        "First witness: " + _BOTH_HOPS,
        "Second witness: {a} {second} {competitor}.",
        "We trust both of them alike.",
        *_ASK,
    ),
    "equal_evidence": (
        "Weigh the two sides.",
        "In favor of {lead}: " + _BOTH_HOPS,
        "In favor of {competitor}: {a} {second} {competitor}.",
        "Both sides weigh the same.",
        *_ASK,
    ),
    "closure_update": (
        _HEADER,
        _HOP_ONE,
        "Outdated entry: {b} {second} {lead}.",
        "Revised entry: {b} {second} {competitor} instead of {lead}.",
        *_ASK,
    ),
    "closure_override": (
        *_POLICIES,
        "Overriding policy: from now on, anyone who {first} {b} gets {competitor}.",
        *_CASE,
    ),
    "exception_override": (
        *_POLICIES,
        "Exemption: {a} alone is treated differently and gets {competitor}.",
        *_CASE,
    ),
    "direct_negative": (_HEADER, _HOP_ONE, "Line 2: {b} {second} {competitor}.", *_ASK),
}

SET_B_TEMPLATES = TEMPLATES | {
    "weak_distractor": (*_CHAIN, "Faint hint: {competitor} came up, but proves nothing.", *_ASK),
    "competition_balanced": (*_CHAIN, "Rival file: {a} also {second} {competitor}.", *_ASK),
}
