"""The two forests: one tells the classes apart, and the other chooses an action for each layer."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import entr

from claimtest.stats.estimates import Array
from claimtest.studies.trajectory.stats.forests import Forest, on_every_core

NULLS = ("class", "policy", "joint")
LEAST_CHANCE = 0.5
MOST_ENTROPY = 0.9


@dataclass(frozen=True)
class PolicyData:
    """All that the forests learn from. A prompt has one row for each operator layer."""

    rows: Array
    """(rows, features)."""
    classes: Array
    actions: Array
    class_forest: Forest
    policy_forest: Forest

    def chances(self, queries: Array) -> Array:
        """The classes' probabilities, for the training rows (in-sample) and then the queries."""
        every = np.concatenate([self.rows, queries])
        return self.class_forest.chances(self.rows, self.classes, self.classes.max() + 1, every)

    def choices(self, queries: Array, chances: Array) -> Array:
        """The action for each query, given `chances(queries)`."""
        called = np.eye(chances.shape[1])[chances.argmax(axis=1)]
        every = np.column_stack([np.concatenate([self.rows, queries]), chances, called])
        train, asked = np.split(every, [len(self.rows)])
        count = self.actions.max() + 1
        return self.policy_forest.chances(train, self.actions, count, asked).argmax(axis=1)

    def shuffled(self, labels: str, rng: np.random.Generator) -> Self:
        """With `classes` or `actions` permuted over the rows, and new seeds for the forests."""
        first, second = rng.integers(2**31, size=2).tolist()
        return replace(
            self,
            class_forest=replace(self.class_forest, seed=first),
            policy_forest=replace(self.policy_forest, seed=second),
            **{labels: rng.permutation(getattr(self, labels))},
        )


def decide(_model: object, examples: PolicyData, queries: Array) -> dict[str, Any]:
    """Each query's `chances` and `action`, and both forests' accuracy on their training rows."""
    known, every = len(examples.rows), np.concatenate([examples.rows, queries])
    chances = examples.chances(queries)
    actions = examples.choices(every, np.concatenate([chances[:known], chances]))
    return {
        "chances": chances[known:],
        "action": actions[known:],
        "class_accuracy": np.mean(chances[:known].argmax(axis=1) == examples.classes),
        "policy_accuracy": np.mean(actions[:known] == examples.actions),
    }


def decide_shuffled(
    _model: object, examples: PolicyData, queries: Array, seeds: list[int]
) -> dict[str, Array]:
    """`chances` and `action` as (nulls, draws, queries, ...), the nulls being those of `NULLS`.

    A draw's class null and joint null share one class forest. Each keeps its own distribution.
    """
    true_chances, known = examples.chances(queries), len(examples.rows)

    def refit(seed: int) -> tuple[list[Array], list[Array]]:
        rng = np.random.default_rng(seed)
        confused = examples.shuffled("classes", rng)
        nulls = confused, examples.shuffled("actions", rng), examples.shuffled("actions", rng)
        guessed = confused.chances(queries)
        chances = guessed, true_chances, guessed
        actions = [each.choices(queries, own) for each, own in zip(nulls, chances, strict=True)]
        return [own[known:] for own in chances], actions

    trees = examples.class_forest.trees + len(NULLS) * examples.policy_forest.trees
    chances, actions = zip(*on_every_core(refit, seeds, trees=trees), strict=True)
    return {"chances": np.stack(chances, axis=1), "action": np.stack(actions, axis=1)}


def confident(chances: Array, wanted: int) -> Array:
    """The gate: on average over its layers, a prompt is likely enough and sure enough to be of the
    `wanted` class. chances: (..., prompts, layers, classes)."""
    entropy = entr(chances).sum(axis=-1).mean(axis=-1) / np.log(chances.shape[-1])
    return (chances[..., wanted].mean(axis=-1) >= LEAST_CHANCE) & (entropy <= MOST_ENTROPY)
