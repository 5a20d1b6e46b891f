"""Which part of the last block's output the prediction needs: the top three, or the tail."""

from claimtest.measures.base import Measure, Result, Stat, Trial
from claimtest.measures.passages import passages
from claimtest.stats.estimates import mean
from claimtest.studies.conductor import tail
from claimtest.studies.conductor.engine.phases import passage_losses


@Measure(
    "tail-ablation",
    tail.TailParams,
    {
        "loss_intact": Stat("Next-token cross-entropy, in nats."),
        "loss_tail_only": Stat("The loss without the top three components."),
        "loss_visible_only": Stat("The loss with the top three components alone."),
        "visible_lead": Stat("The tail's loss less the top three's.", none=0),
    },
    effect="visible_lead",
    audits=["first-position"],
    scales=tail.SCALES,
    causal=True,
)
def tail_ablation(trial: Trial, params: tail.TailParams) -> Result:
    """Keep the mean and one part of the last block's output, and read the model's loss."""
    model = trial.model
    # One rare passage can turn the axes, so every look takes them from all the passages.
    whole = params.model_copy(update={"passages": max(params.passages, trial.passages)})
    every, [states] = tail.passage_states(trial, whole, model.layers("last"))
    centre, axes = tail.components(states)
    cut = passages(trial, params.passages, every.tokens.shape[1])
    places = {ids.tobytes(): at for at, ids in enumerate(every.tokens)}
    scored = [places[ids.tobytes()] for ids in cut.tokens]
    top, states = axes[: tail.VISIBLE], states[scored, :-1]
    visible = (states - centre) @ top.T @ top
    targets = cut.tokens[:, -states.shape[1] :]
    intact, tail_only, visible_only = (
        passage_losses(model, kept.astype(states.dtype), targets)
        for kept in (states, states - visible, centre + visible)
    )
    losses = {
        "loss_intact": intact,
        "loss_tail_only": tail_only,
        "loss_visible_only": visible_only,
        "visible_lead": tail_only - visible_only,
    }
    statistics = {name: mean(values, cut.groups) for name, values in losses.items()}
    fewer = [f"The axes come from all the passages, and the losses from {len(scored)}."]
    return Result(
        statistics, notes=tail.size_notes(trial, every) + fewer * (len(scored) < len(places))
    )
