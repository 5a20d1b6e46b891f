"""The fast path: prompts as prefix trees, and edits as branches of them."""
