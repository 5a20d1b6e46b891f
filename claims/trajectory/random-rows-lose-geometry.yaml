statement: Rows drawn at random, whatever the state, keep none of the geometry.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 8e}
data: relation-graphs
measure: {name: readback-geometry, control: random-k}
require:
  control_preservation: {between: [-0.1, 0.1]}
because: No layer's published correlation lies outside this band.
published:
  qwen: {control_preservation: 0.00}
  llama: {control_preservation: 0.00}
  gemma: {control_preservation: 0.00}
deviations:
  - The prompts are rebuilt in other words, with the structure of the paper's 960.
by_construction: true
remarks:
  - This holds by construction, up to sampling error. The rows are drawn without looking at the
    state.
audits: []
