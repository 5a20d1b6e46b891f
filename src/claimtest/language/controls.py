"""What a probe's audits put in place of its features and labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from claimtest.data.table import Table
from claimtest.errors import Undecidable
from claimtest.stats.estimates import Array, group_sums
from claimtest.stats.folds import codes_of
from claimtest.stats.sparse import one_hot


def column(data: Table, name: str) -> Array:
    """A column that a control needs. Without a `template` column, `condition` stands in."""
    choices = [name, "condition"] if name == "template" else [name]
    for choice in choices:
        if choice in data:
            return data[choice]
    wanted = " or ".join(f'"{choice}"' for choice in choices)
    raise Undecidable(f"It needs a column {wanted}, which {data.name} lacks.")


def bag_of_tokens(prompts: Sequence[Sequence[int]]) -> Any:
    """How often each prompt holds each token, and its length. Sparse: (prompts, tokens + 1)."""
    lengths = np.array([len(prompt) for prompt in prompts])
    owners = one_hot(np.repeat(np.arange(len(prompts)), lengths))
    counts = owners.T @ one_hot(codes_of(np.concatenate(prompts)))
    return sparse.hstack([counts, lengths[:, None]], format="csr")


def template_means(values: Array, templates: Array, rows: Array) -> Array:
    """Each template's mean over `rows`, by code. One with no rows there gets the overall mean."""
    present = np.unique(templates[rows], return_counts=True)
    sums = group_sums(values[rows], templates[rows])[1]
    means = np.repeat(values[rows].mean(axis=0, dtype=np.float64)[None], templates.max() + 1, 0)
    means[present[0]] = (sums.T / present[1]).T
    return means


def shuffled_rows(values: Array, groups: Array, rng: np.random.Generator) -> Array:
    """For each row, the row whose label it takes.

    Labels move within groups. Where every group has just one, they move between groups instead.
    """
    _, firsts, codes = np.unique(groups, return_index=True, return_inverse=True)
    if (values == values[firsts][codes]).all():
        return rng.permutation(firsts)[codes]
    donors = np.empty(len(codes), np.intp)
    donors[np.argsort(codes, kind="stable")] = np.lexsort((rng.random(len(codes)), codes))
    return donors


def remapped_classes(classes: Array, templates: Array, rng: np.random.Generator) -> Array:
    """The classes dealt out anew among the templates. Each keeps its number of templates."""
    _, firsts, codes = np.unique(templates, return_index=True, return_inverse=True)
    if (classes != classes[firsts][codes]).any():
        raise Undecidable("A template holds several classes, so there is no map to redraw.")
    return rng.permutation(classes[firsts])[codes]


def remapped_means(values: Array, templates: Array, rng: np.random.Generator) -> Array:
    """Each template takes another's mean, and its rows keep their distances from it."""
    codes = codes_of(templates)
    means = template_means(values, codes, np.arange(len(codes)))
    return values + (rng.permutation(means) - means)[codes]
