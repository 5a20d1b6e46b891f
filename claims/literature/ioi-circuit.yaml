statement: 26 heads, each kept only at its own token, keep most of the logit difference.
source: {cite: "Wang et al. 2022, arXiv:2211.00593", at: Section 4}
data: indirect-objects
measure:
  name: effect
  edits:
    others:
      heads: all
      set: {mean: corrupted}
      except: {
        L9H6: last, L9H9: last, L10H0: last, L10H7: last, L11H10: last,
        L9H0: last, L9H7: last, L10H1: last, L10H2: last, L10H6: last, L10H10: last,
        L11H2: last, L11H9: last, L7H3: last, L7H9: last, L8H6: last, L8H10: last,
        L0H1: &again {of: competitor}, L0H10: *again, L3H0: *again,
        L5H5: *again, L5H8: *again, L5H9: *again, L6H9: *again,
        L2H2: &next {of: competitor, mention: first, offset: 1}, L4H11: *next}
require:
  share_kept: {above: 0.7}
given:
  before: {above: 1}
because: Four fifths of the published share.
published:
  gpt2: {share_kept: 0.87, before: 3.56}
deviations:
  - The templates and their words are new.
  - The published figures are taken from quotations of the paper.
models: [gpt2, tiny]
override:
  tiny: {measure: {edits.others.except: {L6H1: last, L2H0: *again, L1H3: *next}}}
