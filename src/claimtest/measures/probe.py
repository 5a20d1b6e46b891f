"""Whether a label can be read linearly from the last token's states."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from claimtest.errors import Undecidable
from claimtest.language.labels import labels_in
from claimtest.language.layer_curves import by_layer
from claimtest.measures.base import Measure, Result, Stat, Trial, per_row
from claimtest.measures.probing import CLASSIFICATION, Probe, Probed, ProbeParams
from claimtest.spec.fields import Text
from claimtest.spec.layers import Layers
from claimtest.stats.estimates import Array, difference, undefined
from claimtest.stats.folds import Fold

AUDITS = ["untrained", "shuffled-labels", "bag-of-tokens"]


class LayerProbeParams(ProbeParams):
    label: Text = "class"
    """The column that the probe predicts."""
    layers: Layers = "all"
    """The candidates. One is chosen inside each fold, on its training rows."""


class SplitProbe(Probe):
    """Fits on a `split` column's training rows and scores its test rows, if there is one."""

    @cached_property
    def folds(self) -> list[Fold]:
        return self.params.of(self.trial, self.rows)


def layer_states(trial: Trial, params: LayerProbeParams) -> dict[str, Array]:
    states = trial.model.states(trial.model.encode(trial.data))
    return {str(layer): states[:, layer] for layer in trial.model.layers(params.layers)}


def reported(found: Probed, params: LayerProbeParams, score: str, rows: dict[str, Array]) -> Result:
    if params.features != "model":
        return Result(found.statistics, draws=found.draws, rows=rows)
    layers, scores = list(map(int, found.candidates)), np.array(list(found.candidates.values()))
    figure = by_layer("Each layer's own probe", score, layers, {"held out": scores})
    notes = [f"Layer {found.chosen} was chosen most often."] * (len(layers) > 1)
    return Result(found.statistics, [figure], notes, found.draws, rows)


def control_labels(prompts: Array, labels: Array, rng: np.random.Generator) -> Array:
    """Hewitt and Liang's control task: each last word has one label, drawn from the real ones.

    Where the prompts end in too few words for that, each prompt draws its own.
    """
    types = [prompt.split()[-1] for prompt in prompts]
    if len(set(types)) < 2 * len(set(labels)):
        types = list(prompts)
    distinct, codes = np.unique(types, return_inverse=True)
    # Evenly spaced draws keep the classes' shares, and so lose no class by chance.
    places = (2 * np.arange(len(distinct)) + 1) * len(labels) // (2 * len(distinct))
    return rng.permutation(np.sort(labels)[places])[codes]


@Measure(
    "probe",
    LayerProbeParams,
    {
        **CLASSIFICATION,
        "control_accuracy": Stat("The accuracy on a control task: random labels for last words."),
        "selectivity": Stat("The accuracy less that on the control task.", none=0),
    },
    effect="f1_skill",
    audits=AUDITS,
)
def probe(trial: Trial, params: LayerProbeParams) -> Result:
    """Fit a logistic probe on each layer, and score the best on groups that it never saw."""
    labels, states = labels_in(trial.data, params.label), layer_states(trial, params)
    found = SplitProbe(trial, params).classify(states, labels)
    task = control_labels(trial.data["prompt"], labels, trial.rng("control task"))
    controller = SplitProbe(trial, params.model_copy(update={"labels": "real"}))
    try:
        control = controller.classify(states.get(found.chosen, states), task).statistics["accuracy"]
    except Undecidable as reason:
        control = undefined(f"the control task cannot be run. {reason}")
    selectivity = difference(found.statistics["accuracy"], control)
    statistics = found.statistics | {"control_accuracy": control, "selectivity": selectivity}
    draws = dict(found.draws)
    if draws:
        draws["selectivity"] = [accuracy - control.value for accuracy in draws["accuracy"]]
    held, names = found.held_out, np.unique(labels)
    label, predicted = names[held.truth[:, 0]], names[held.predicted[:, 0]]
    correct = (label == predicted).astype(int)
    rows = per_row(trial.data.take(held.rows), correct=correct, label=label, predicted=predicted)
    return reported(replace(found, statistics=statistics, draws=draws), params, "macro-F1", rows)
