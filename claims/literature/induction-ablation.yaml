statement: Without its five induction heads, GPT-2 small is much worse at continuing a repeated list.
source: {cite: "Olsson et al. 2022, arXiv:2209.11895"}
data: repeated-tokens
measure:
  name: effect
  metric: {name: loss, positions: "52..-1"}
  edits:
    induction: {heads: [L5H1, L5H5, L6H9, L7H2, L7H10], set: mean}
require:
  change: {above: 1}
because: One nat, by which the right token loses almost two thirds of its probability.
deviations:
  - The paper ablates heads of its own models, and gives no figure for GPT-2.
remarks:
  - The loss is over the second copy, but for its first token, which nothing predicts.
on_random: absent
models: [gpt2, tiny]
override:
  tiny: {measure: {edits.induction.heads: [L5H1, L6H2]}}
