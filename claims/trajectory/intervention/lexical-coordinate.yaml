statement: Refitted on a second task, the coordinate tells its three classes apart.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 16b}
data: lexical-categories
measure: coordinate-transfer
require:
  p: {below: 0.05}
because: The paper asks for a macro-F1 above the 95th percentile of 200 refits on permuted labels.
published:
  qwen: {macro_f1: 0.537, shuffled_f1: 0.504}
  llama: {macro_f1: 0.562, shuffled_f1: 0.507}
  gemma: {macro_f1: 0.591, shuffled_f1: 0.617}
deviations:
  - In a chat template an answer is scored as a reply is written, where the paper puts a space first.
  - The prompts are rebuilt in other words, with the structure of the paper's 384.
remarks:
  - The authors report that Gemma fails this test, and run no intervention on this task.
audits: [length-only, anchors-dropped]
