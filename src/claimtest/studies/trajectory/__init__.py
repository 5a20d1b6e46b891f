"""Zhao et al. 2026, on the last token's path through the layers."""
