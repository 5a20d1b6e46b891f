statement: In the character model, fine-tuning with the scaffold raises dark matter.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Experiment 3
data: state-of-the-union
measure: {name: absorption, experiment: 3}
models: [char-gpt, tiny]
require:
  dark_matter_rise: {above: 0}
given:
  movement: {between: [0.004, 0.069]}
because: >-
  The claim is one of direction. A run that moves dark matter less than a quarter as far as the
  report's is too short to judge, and one that moves it over four times as far is too strong.
published:
  char-gpt: {dark_matter_rise: 0.0172}
deviations:
  - The report's novel is unpublished, so another corpus stands in for it.
  - The report gives no epoch size, batch size or dropout. Dropout is off here.
  - States are centred and position 0 is left out; the report says neither.
  - >-
    The upper bound on the movement was added after a result was seen, in which the character model
    moved 12 times as far as the report's and its held-out loss rose by 0.7.
on_random: any
audits: [no-scaffold]
