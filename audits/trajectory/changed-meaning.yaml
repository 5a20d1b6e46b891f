question: Do rewordings stay closer to the clean prompt than prompts that mean something else?
vary: {compared: changed-meaning}
expect: halves
