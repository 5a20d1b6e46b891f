statement: Permuting the output rows leaves the geometry of the readback unchanged.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 8}
data: {set: relation-graphs, groups: 8}
measure: {name: readback-geometry, top_k: 50, centre: raw-rows, control: permuted}
require:
  advantage: {between: [-0.05, 0.05]}
because: About a third of the smallest difference that the paper counts as real, which is that from
  Gaussian rows.
published:
  qwen: {advantage: 0.000}
  llama: {advantage: 0.000}
  gemma: {advantage: 0.000}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 96.
  - Below full scale one control head is drawn, where the paper averages five.
by_construction: true
remarks:
  - This holds by construction. A permutation selects the same rows under new numbers, so the
    centres are the same.
on_random: present
audits: [rotated-control]
