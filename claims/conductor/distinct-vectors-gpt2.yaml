statement: In GPT-2, three vectors learn different directions.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Experiment 2
data: state-of-the-union
measure: {name: vector-roles, experiment: 4}
models: [gpt2, tiny]
require:
  likeness: {below: 0.5}
given:
  growth: {above: 7}
because: >-
  "Different" is read as more than 60 degrees apart. A vector must have grown a quarter as much as
  experiment 1's, which grew 27 times.
deviations:
  - The report's novel is unpublished, so another corpus stands in for it.
  - The report gives no epoch size, batch size or dropout. Dropout is off here.
  - The report shows this for the character model only. Here it is tried on phase A of experiment 4.
  - The report speaks of different roles and gives no angle, so this reading is ours.
  - This was split from differentiate-gpt2 after a result was seen, which only this part refuted.
on_random: any
audits: [other-seeds, repeated-directions]
