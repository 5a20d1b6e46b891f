question: Is the effect larger than a true geodesic between the same ends would show?
vary: {path: geodesic}
expect: halves
