"""Prompt sets after the paper's designs, in other words."""
