statement: Permuting the output rows leaves the readback flow's gain unchanged.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 10}
data: relation-graphs
measure:
  name: proxy-gain
  proxy: {of: centres, summary: flow, layers: [pre, late-decision]}
  rival: {of: centres, summary: flow, layers: [pre, late-decision], head: permuted}
  fitted: all-rows
on_random: present
require:
  advantage: {between: [-0.18, 0.18]}
because: No larger than the advantage that counts as real in the other claim on this figure.
published:
  qwen: {advantage: 0.000}
  llama: {advantage: 0.001}
  gemma: {advantage: 0.000}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 960.
  - The paper does not give the base or the future state. Here the base is the margin and its shift
    at the last five layers of the pre window, the proxy keeps 22 components, and the future state
    is 8 components of the decision window's mean.
by_construction: true
remarks:
  - This holds by construction. A permutation selects the same rows under new numbers, so the
    centres are the same.
audits: [rotated-rival]
