statement: In the decision window, readback centres make a shorter detour than in shuffled order.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 13}
data: relation-graphs-432
measure: {name: path-alignment, points: centres, top_k: 500, layers: decision}
require:
  detour_ratio: {below: 0.98}
because: Half the smallest published saving, which is 4%.
published:
  qwen: {detour: 2.29, detour_ratio: 0.525}
  llama: {detour: 0.96, detour_ratio: 0.958}
  gemma: {detour: 0.54, detour_ratio: 0.335}
deviations:
  - On 12 blocks the paper's rule ends on the final-normed layer, which it does in none of the paper's models. GPT-2 and Pythia are read at the four layers before it. This was changed after a run that included it.
  - The prompts are rebuilt in other words, with the structure of the paper's 432.
  - The shuffled mean is exact, over all orders, where the paper's tables suggest a single shuffle.
  - Llama's window has only one other order. Its published values are restated against the mean of
    both orders, which halves the effects.
remarks:
  - A walk pinned to the same ends has the model's detour by construction, so it is no audit here.
override:
  smoke: {measure: {top_k: 20, layers: "40%..-2"}}
  gpt2: {measure: {layers: 7..10}}
  pythia: {measure: {layers: 7..10}}
audits: [untrained, matched-walk, all-layers]
