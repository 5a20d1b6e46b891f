statement: In GPT-2, training at high-entropy positions is what turns the vector toward the tail.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Experiment 1
data: state-of-the-union
measure: {name: vector-alignment, experiment: 4}
models: [gpt2, tiny]
require:
  cosine_ratio: {above: 1.15}
given:
  growth: {above: 7}
  steps: {above: 67}
because: >-
  Under half the published excess of 0.040 over 0.030. A vector must have grown a quarter as much as
  experiment 1's, which grew 27 times, and in a quarter as many steps. Adam moves a coordinate by
  about its rate at most, so that vector took 270 or more to reach 0.61 at 0.0001 and width 512.
deviations:
  - The report's novel is unpublished, so another corpus stands in for it.
  - The report gives no epoch size, batch size or dropout. Dropout is off here.
  - The report shows this for the character model only. Here it is tried on phase A of experiment 4.
  - The precondition on steps was added after a result was seen, on 24 steps at 13 times the rate.
remarks:
  - The report tries no other positions, so only the audits test the cause.
on_random: any
audits: [low-entropy-positions, random-positions]
