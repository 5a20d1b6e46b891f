question: Does the result hold when axes and thresholds never see the groups that score them?
vary: {fitted: in-fold}
expect: holds
