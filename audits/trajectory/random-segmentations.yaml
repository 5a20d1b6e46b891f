question: Is the effect larger than cutting the layers at random would show?
vary: {regimes: random-cuts}
expect: outranks
