statement: On a repeated list, five heads attend to the token after the earlier copy of their own.
source: {cite: "Olsson et al. 2022, arXiv:2209.11895"}
data: repeated-tokens
measure:
  name: score
  map: units
  metric: {name: attention, heads: [L5H1, L5H5, L6H9, L7H2, L7H10], to: induction}
require:
  score: {above: 0.45}
because: Half the mean of the five published weights.
published:
  gpt2:
    score: 0.904
    value of L5H5: 0.94
    value of L6H9: 0.92
    value of L5H1: 0.91
    value of L7H10: 0.91
    value of L7H2: 0.84
deviations:
  - The heads and their weights are quoted from an independent run on GPT-2, and not from the paper.
on_random: absent
models: [gpt2, tiny]
override:
  tiny: {measure: {metric: {heads: [L5H1, L6H2]}}}
