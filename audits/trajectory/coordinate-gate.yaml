question: Does the effect need the forests, or would a threshold on the coordinate do?
vary: {gate: coordinate, dose: largest}
expect: halves
