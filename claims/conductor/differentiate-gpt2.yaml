statement: In GPT-2, the last of three vectors leans furthest toward the tail.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Experiment 2
data: state-of-the-union
measure: {name: vector-roles, experiment: 4}
models: [gpt2, tiny]
require:
  last_lead: {above: 0}
given:
  growth: {above: 7}
because: >-
  The report gives only the ordering. A vector must have grown a quarter as much as experiment 1's,
  which grew 27 times.
deviations:
  - The report's novel is unpublished, so another corpus stands in for it.
  - The report gives no epoch size, batch size or dropout. Dropout is off here.
  - The report shows this for the character model only. Here it is tried on phase A of experiment 4.
  - >-
    Whether the vectors differ is judged in distinct-vectors-gpt2. The two were split after a result
    was seen, which only that part refuted.
remarks:
  - Of the report's table only 2.3, 1.9 and 1.0 survive, in an unknown column.
on_random: any
audits: [other-seeds, repeated-directions]
