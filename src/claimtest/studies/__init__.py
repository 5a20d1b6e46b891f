"""Each source's own measures, prompt sets and windows. Nothing outside this package needs it."""
