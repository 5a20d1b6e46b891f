question: Does the result hold when the precursor direction is the one added?
vary: {added: precursor}
expect: holds
