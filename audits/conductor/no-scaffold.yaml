question: Does the effect need the scaffold, or does the same fine-tuning give it alone?
vary: {scaffold: none}
expect: halves
