statement: Adding a difference of class means gives no selective control of the coordinate, where the operator does.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 17a, models: [qwen]}
data: relation-graphs-b
measure: {name: additive-steering, length: weighted}
require:
  operator: {above: 0}
  shortfall: {above: 0}
because: The paper gives no values. A direction counts as failing if it has under half the operator's effect.
deviations:
  - The paper gives no method. The authors' first attempt adds differences of class means with weights up to 0.1, so each direction here has a tenth of that difference's length.
  - The authors tried only class means. The precursor direction and the answers' difference are ours, and became audits after a result was seen that only they refuted.
  - The directions are added to the prompts that the gated operator steers, at the same blocks.
  - The prompts are rebuilt in other words, with the structure of the paper's 960.
  - At quick scale the forests have 100 and 80 trees, where the paper's have 250 and 200.
remarks:
  - The answers' difference raises the coordinate by construction, so it is only reported.
audits: [matched-length, added-precursor, matched-precursor, added-answers]
