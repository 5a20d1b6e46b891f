statement: >-
  Over 70 epochs in the character model, retention is complete early and stays so, and dark matter
  keeps rising while text collapses into loops.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Long run
data: state-of-the-union
measure: {name: long-run, experiment: 3-long}
models: [char-gpt, tiny]
opt_in: long
require:
  repetition_rise: {above: 0.1}
  late_rise: {above: 0}
  early_retention: {between: [90, 110]}
  final_retention: {between: [90, 110]}
given:
  overfitting: {above: 0.1}
because: >-
  "Complete" is read as within 10 points of 100%, and "loops" as a tenth more of the 4-grams
  repeated than at epoch 20. A run that has not begun to overfit is too short to judge.
deviations:
  - The report's novel is unpublished, so another corpus stands in for it.
  - The report gives no epoch size, batch size or dropout. Dropout is off here.
  - Held-out loss and repeated 4-grams stand in for the report's reading of its samples.
  - The report's long run is on GPT-2. Here experiment 3 is extended in the same way.
remarks:
  - >-
    At quick scale char-gpt is 64 wide, not 512, and is tuned on 1,024 characters, so a refutation
    there says little of the report's model.
on_random: any
audits: [no-scaffold]
