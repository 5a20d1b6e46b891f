question: Does the effect need the forests, or would a keyword that switches one dose on do?
vary: {gate: keyword, dose: largest}
expect: halves
