statement: Permuting the output rows leaves the readback flow's scores unchanged.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 9}
data: relation-graphs
measure:
  name: proxy-contest
  proxy: {of: centres, summary: flow, layers: [pre, late-decision]}
  rival: {of: centres, summary: flow, layers: [pre, late-decision], head: permuted}
  fitted: all-rows
on_random: present
require:
  r2_advantage: {between: [-0.05, 0.05]}
  f1_advantage: {between: [-0.02, 0.02]}
because: No larger than the advantages that count as real in the other claims on this figure.
published:
  qwen: {r2_advantage: 0.000, f1_advantage: 0.000}
  llama: {r2_advantage: 0.000, f1_advantage: 0.000}
  gemma: {r2_advantage: 0.000, f1_advantage: 0.000}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 960.
by_construction: true
remarks:
  - This holds by construction. A permutation selects the same rows under new numbers, so the
    centres are the same.
audits: [rotated-rival]
