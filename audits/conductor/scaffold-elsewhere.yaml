question: Does the effect leave these blocks when the scaffold is put at earlier ones?
vary: {scaffold_at: 2..4 of 12}
expect: halves
