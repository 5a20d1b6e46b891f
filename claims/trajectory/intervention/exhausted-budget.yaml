statement: The policy exhausts its budget, giving closure prompts the largest dose most of the time.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 16d}
data: relation-graphs-b
measure: steering-bridge
given:
  task_accuracy: {above: 0.5}
require:
  at_largest: {above: 0.5}
because: Most actions, which is just over half the published share. The model must do the task better than chance.
published:
  qwen: {at_largest: 0.94, crossings: 0, can_cross: 87}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 960.
  - At quick scale the forests have 100 and 80 trees, where the paper's have 250 and 200.
  - The coordinate is fitted on the training graphs; the authors' code uses all of them.
  - The precondition was added after results were seen, on models that favour the lead on closure prompts.
remarks:
  - The authors find that none of Qwen's closure prompts changes sides within this budget.
audits: []
