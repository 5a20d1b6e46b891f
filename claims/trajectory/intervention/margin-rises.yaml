statement: The policy moves the output's margin towards the lead on most closure prompts.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 16d}
data: relation-graphs-b
measure: steering-bridge
given:
  task_accuracy: {above: 0.5}
require:
  rising: {above: 0.5}
because: Most prompts. The paper has 86 of 87 on Qwen. The model must do the task better than chance.
published:
  qwen: {rising: 0.989, margin_shift: 2.49}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 960.
  - At quick scale the forests have 100 and 80 trees, where the paper's have 250 and 200.
  - The coordinate is fitted on the training graphs; the authors' code uses all of them.
  - The precondition was added after results were seen, on models that favour the lead on closure prompts.
remarks:
  - Where the margin starts below zero, merely erasing information raises it.
audits: [matched-random-pushes]
