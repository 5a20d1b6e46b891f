question: Does the result hold over all layers, and not only in the chosen window?
vary: {layers: all}
expect: holds
