statement: A pretrained model also keeps most of its late blocks' energy in the tail.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Experiment 4
data: state-of-the-union
measure: tail-energy
require:
  dark_matter: {above: 0.75}
because: That is three times the visible energy, which the report takes as the sign of a conductor.
published:
  gpt2: {dark_matter: 0.8743}
deviations:
  - The report's novel is unpublished, so another corpus stands in for it.
  - States are centred and position 0 is left out; the report says neither.
  - >-
    The report says that training makes the tail, so the audit asks only that untrained weights have
    less of it. That was chosen after a run in which they had more.
remarks:
  - The published value is the mean of 0.8745, 0.8780 and 0.8705, at blocks 8 to 10.
  - At quick scale char-gpt is 64 wide, not 512, so a refutation there says little of the report's model.
on_random: any
tags: [tour]
audits: [first-position, less-when-untrained]
