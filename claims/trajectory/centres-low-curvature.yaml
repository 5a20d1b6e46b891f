statement: In the decision window, readback centres turn less than in shuffled order.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 13}
data: relation-graphs-432
measure: {name: path-alignment, points: centres, top_k: 500, layers: decision}
require:
  curvature_drop: {above: 0.14}
because: Half the smallest published drop for each turn.
published:
  qwen: {total_curvature: 8.97, curvature_drop: 0.424}
  llama: {total_curvature: 3.11, curvature_drop: 0.282}
  gemma: {total_curvature: 3.41, curvature_drop: 0.778}
deviations:
  - On 12 blocks the paper's rule ends on the final-normed layer, which it does in none of the paper's models. GPT-2 and Pythia are read at the four layers before it. This was changed after a run that included it.
  - The prompts are rebuilt in other words, with the structure of the paper's 432.
  - The shuffled mean is exact, over all orders, where the paper's tables suggest a single shuffle.
  - Llama's window has only one other order. Its published values are restated against the mean of
    both orders, which halves the effects.
override:
  smoke: {measure: {top_k: 20, layers: "40%..-2"}}
  gpt2: {measure: {layers: 7..10}}
  pythia: {measure: {layers: 7..10}}
audits: [untrained, matched-walk, pinned-walk, all-layers]
