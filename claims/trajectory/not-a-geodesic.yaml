statement: The path of readback centres is not a geodesic, since much of each step lies off the
  chord.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 13}
data: relation-graphs-432
measure: {name: path-alignment, points: centres, top_k: 500, layers: decision}
require:
  residual: {between: [0.35, 1]}
because: Half the smallest published share. No share can be over 1.
published:
  qwen: {residual: 0.916, shuffled_residual: 0.784}
  llama: {residual: 0.708, shuffled_residual: 0.692}
  gemma: {residual: 0.716, shuffled_residual: 0.524}
deviations:
  - On 12 blocks the paper's rule ends on the final-normed layer, which it does in none of the paper's models. GPT-2 and Pythia are read at the four layers before it. This was changed after a run that included it.
  - The prompts are rebuilt in other words, with the structure of the paper's 432.
  - The shuffled mean is exact, over all orders, where the paper's tables suggest a single shuffle.
  - Llama's window has only one other order. Its published values are restated against the mean of
    both orders, which halves the effects.
  - The audit against a matched walk was added after a result was seen.
remarks:
  - In the authors' tables shuffled orders have the smaller residual.
  - A geodesic on the sphere is an arc, so its own residual is not 0.
  - Any crooked path has a larger residual than a geodesic, so that comparison is only reported.
override:
  smoke: {measure: {top_k: 20, layers: "40%..-2"}}
  gpt2: {measure: {layers: 7..10}}
  pythia: {measure: {layers: 7..10}}
audits: [matched-walk, true-geodesic, all-layers]
