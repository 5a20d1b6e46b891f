statement: In GPT-2, fine-tuning with the scaffold raises dark matter.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Experiment 4
data: state-of-the-union
measure: {name: absorption, experiment: 4}
models: [gpt2, tiny]
require:
  dark_matter_rise: {above: 0}
given:
  movement: {between: [0.0028, 0.044]}
because: >-
  The claim is one of direction. A run that moves dark matter less than a quarter as far as the
  report's is too short to judge, and one that moves it over four times as far is too strong.
published:
  gpt2: {dark_matter_rise: -0.0111}
deviations:
  - The report's novel is unpublished, so another corpus stands in for it.
  - The report gives no epoch size, batch size or dropout. Dropout is off here.
  - States are centred and position 0 is left out; the report says neither.
  - >-
    The upper bound on the movement was added after a result was seen, in which the character model
    moved 12 times as far as the report's and its held-out loss rose by 0.7.
remarks:
  - The authors' own table shows dark matter falling in GPT-2, at all three blocks.
on_random: any
audits: [no-scaffold]
