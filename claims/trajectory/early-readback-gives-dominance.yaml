statement: The readback's changes before the decision window, which use no answer token, predict the
  dominance score.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 7}
data: relation-graphs-432
measure: {name: early-prediction, signal: readback, selection: best, fitted: all-rows}
require:
  r: {above: 0.45}
because: Nine tenths of the smallest published value.
published:
  qwen: {r: 0.904}
  llama: {r: 0.510}
  gemma: {r: 0.919}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 432.
  - The best of three windows is reported. The paper also tries windows taken from its Fig 4 scan.
  - The interval is a jackknife over graphs, with ten refits on halves of them. The paper refits on 200
    bootstraps.
audits:
  - untrained
  - bag-of-tokens
  - template-means
  - within-templates
  - unseen-templates
  - random-template-maps
  - unseen-wordings
  - both-option-orders
  - anchors-dropped
  - fitted-in-folds
  - nested-selection
