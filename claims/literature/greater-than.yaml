statement: Given the year that a span starts in, GPT-2 small expects it to end in a later one.
source: {cite: "Hanna et al. 2023, arXiv:2305.00586"}
data: {file: greater-than.jsonl, bos: true, answer_space: false}
measure: {name: score, metric: probability-difference}
require:
  score: {above: 0.41}
because: Half the published difference.
published:
  gpt2: {score: 0.817}
deviations:
  - The sentence and its nouns are new, and there are 128 prompts.
  - The published figure is taken from a quotation of the paper.
remarks:
  - The lead lists the later endings, and the competitor the rest of 00 to 99.
  - Start years lie in 1102 to 1798, end in 02 to 98, and are two tokens for GPT-2.
on_random: absent
models: [gpt2, tiny]
