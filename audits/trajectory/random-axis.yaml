question: Does the effect belong to the chord, or would motion off any axis show it?
vary: {axis: random}
expect: halves
