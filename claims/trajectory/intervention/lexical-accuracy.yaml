statement: The model prefers the right word on the second task's clean prompts.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 16a-b}
data: lexical-categories
measure: coordinate-transfer
require:
  clean_accuracy: {above: 0.5}
because: Chance between two words. Llama's published 35 of 64 would not settle it.
published:
  qwen: {clean_accuracy: 0.891}
  llama: {clean_accuracy: 0.547}
  gemma: {clean_accuracy: 0.953}
deviations:
  - In a chat template an answer is scored as a reply is written, where the paper puts a space first.
  - The prompts are rebuilt in other words, with the structure of the paper's 384.
audits: []
