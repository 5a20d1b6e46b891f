statement: Heads 7.3, 7.9, 8.6 and 8.10 steer the name movers' queries more than any others do.
source: {cite: "Wang et al. 2022, arXiv:2211.00593", models: [gpt2]}
data: indirect-objects
measure:
  name: effect
  map: units
  edits:
    senders:
      heads: [L7H3, L7H9, L8H6, L8H10]
      positions: last
      set: {from: corrupted}
      through: {site: mlp}
      into: {heads: [L9H6, L9H9, L10H0], site: query, positions: last}
require:
  change: {below: 0}
  rank of L7H3 from below: &among-four {below: 4.5}
  rank of L7H9 from below: *among-four
  rank of L8H6 from below: *among-four
  rank of L8H10 from below: *among-four
because: The paper picks these four as the heads whose patch lowers the logit difference most.
deviations:
  - The templates and their words are new.
  - The details of the method are recalled, and were not checked against the paper.
models: [gpt2]
