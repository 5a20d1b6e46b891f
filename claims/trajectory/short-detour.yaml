statement: Real layer order makes a shorter detour from its chord than shuffled order.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Abstract}
data: {set: relation-graphs, groups: 8}
measure: {name: path-alignment, control: order-shuffle}
require:
  detour_ratio: {below: 0.75}
because: Under half the smallest published saving, which is 54%.
published:
  qwen: {detour: 3.50, detour_ratio: 0.322}
  llama: {detour: 4.49, detour_ratio: 0.462}
  gemma: {detour: 4.08, detour_ratio: 0.296}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 96.
  - The shuffled mean is exact, over all orders, where the paper averages 50 of them.
remarks:
  - A walk pinned to the same ends has the model's detour by construction, so it is no audit here.
audits: [untrained, matched-walk]
