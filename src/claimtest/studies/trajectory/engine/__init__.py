"""The paper's work on tensors. It is imported only when a result is missing."""
