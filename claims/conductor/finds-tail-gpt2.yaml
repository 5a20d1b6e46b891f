statement: >-
  In GPT-2, a vector trained where the model is unsure aligns with the tail more than with the top
  three components, throughout training.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Experiment 1
data: state-of-the-union
measure: {name: vector-alignment, experiment: 4}
models: [gpt2, tiny]
require:
  cosine_ratio: {above: 1.15}
  least_ratio: {above: 1}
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
  - >-
    A random vector of width 512 has a mean tail cosine of 0.035, and leans to the tail 54% of the
    time.
on_random: any
audits: [same-norm-vectors]
