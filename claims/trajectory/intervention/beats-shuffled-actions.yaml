statement: The policy is more selective than policies refitted on shuffled action labels.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: "Fig 15, 17b-d", models: [qwen, llama, gemma]}
data: relation-graphs-b
measure: steering-nulls
given:
  task_accuracy: {above: 0.5}
require:
  policy_p: {below: 0.05}
because: The paper asks for a value above the 95th percentile of 50 refits. The model must do the task better than chance.
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 960.
  - At quick scale the forests have 100 and 80 trees, where the paper's have 250 and 200.
  - The coordinate is fitted on the training graphs; the authors' code uses all of them.
  - The precondition was added after results were seen, on models that favour the lead on closure prompts.
remarks:
  - Shuffling destroys the choice of prompts, so this says nothing of the direction pushed. The audits of policy-specificity test that.
audits: []
