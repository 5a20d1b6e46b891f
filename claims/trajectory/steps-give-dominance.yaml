statement: The margin's layer-to-layer changes, over all layers, predict the dominance score.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 7}
data: relation-graphs-432
measure: {name: early-prediction, signal: margin, span: all-layers, fitted: all-rows}
require:
  r: {above: 0.9}
because: Nine tenths of the smallest published value.
published:
  qwen: {r: 0.999}
  llama: {r: 0.999}
  gemma: {r: 1.000}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 432.
by_construction: true
remarks:
  - This holds by construction. The changes sum to the late shifts, less the first layer's, and the
    score is a linear function of those shifts.
audits: [untrained]
