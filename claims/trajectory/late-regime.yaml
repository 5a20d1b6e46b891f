statement: The maps between layers change kind at one late depth, whatever the number of clusters.
source: {cite: "Zhao et al. 2026, arXiv:2610.26866", at: Fig 3}
data: plain-sentences
measure: regime-change
require:
  agreement: {above: 0.5}
  onset: {above: 0.6}
because: Half the published agreement, and halfway from the earliest onset that is looked for to the
  published one.
published:
  qwen: {agreement: 1.0, onset: 0.763, silhouette: 0.109}
deviations:
  - The paper's sentences are unpublished, so these 196 are our own. All differ, where the fallback
    list in the authors' script repeats some.
  - Other depths get the paper's shares of its 27 transitions, and no more clusters than half their
    transitions.
  - The paper lists its onsets, which are 20, 20, 21, 21 and 21 of 27. The agreement is our summary
    of them.
remarks:
  - The authors report onsets from 12 to 24 once a trend in depth is removed, and of 12 for three of
    their four rewordings.
  - Intervals are over five splits of the same sentences, widened for their overlap.
audits: [untrained, matched-drift, random-segmentations, layer-clock]
