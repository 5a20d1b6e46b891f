statement: Head 4.11 attends to the previous token.
source: {cite: "Wang et al. 2022, arXiv:2211.00593"}
data: repeated-tokens
measure:
  name: score
  metric: {name: attention, heads: [L4H11], to: previous}
require:
  score: {above: 0.5}
because: Half the published weight, and more than all other tokens get together.
published:
  gpt2: {score: 0.99}
deviations:
  - The weight is quoted from an independent run on GPT-2, and not from the paper.
on_random: absent
models: [gpt2, tiny]
override:
  tiny: {measure: {metric: {heads: [L4H3]}}}
