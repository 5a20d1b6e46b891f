question: What would a true geodesic between the same ends show?
vary: {path: geodesic}
expect: reports
