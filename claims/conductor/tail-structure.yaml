statement: The tail is not noise, since its spectrum is the same across blocks and across passages.
source:
  cite: "The Conductor Embedding Experiment, 2026"
  at: Geometry of the character model
  models: [char-gpt]
data: state-of-the-union
measure: tail-structure
require:
  block_similarity: {above: 0.9}
  passage_similarity: {above: 0.9}
because: The report gives no number, so "the same" is read as a correlation above 0.9.
deviations:
  - The report's novel is unpublished, so another corpus stands in for it.
  - States are centred and position 0 is left out; the report says neither.
  - >-
    Untrained weights are compared by `overlap`. That was chosen after a run that compared their
    spectra.
remarks:
  - A spectrum is sorted, so any two are alike. Only `overlap` compares directions.
on_random: any
audits: [untrained-overlap, random-rotation]
