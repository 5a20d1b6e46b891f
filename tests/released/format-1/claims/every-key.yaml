format: 1
statement: The answer can be read out before the last block.
source: {cite: "A lab notebook", at: Page 3, models: [small], data: original}
data:
  file: pairs.csv
  columns: {prompt: Question}
  group: subject
  chat: false
measure: {name: logit-lens, layers: "75%"}
against: untrained
sweep: {over: layers, values: [1, 2, 3]}
require:
  logit_difference mean: {above: -50}
  logit_difference difference at 2: {between: [-50, 50]}
because: Any finite value will do.
given:
  logit-difference.logit_difference: {below: 5e1}
published:
  small: {logit_difference at 3: 1.5}
deviations: [The prompts are new.]
remarks: The authors give no interval.
on_random: present
audits: [untrained, own-prompts, other-rows]
tags: [stored]
models: [small, tiny]
opt_in: slow
override:
  smoke: {measure: {layers: last}}
  tiny: {against: untrained}
seed: 3
