statement: GPT-2 small still finds the indirect object with its three name-mover heads knocked out.
source: {cite: "Wang et al. 2022, arXiv:2211.00593", at: Section 3.4}
data: indirect-objects
measure: {name: ablation, heads: [L9H6, L9H9, L10H0], positions: last, mean_over: corrupted}
require:
  share_lost: {below: 0.25}
given:
  logit_difference: {above: 1}
because: Five times the published loss, which still leaves three quarters of the difference.
published:
  gpt2: {share_lost: 0.05}
deviations:
  - The templates and their words are new.
remarks:
  - The authors found the loss surprisingly small, and put it down to other heads that take over.
models: [gpt2, tiny]
audits: [zero-ablation]
override:
  tiny: {measure: {heads: [L5H1, L5H2, L6H0]}}
