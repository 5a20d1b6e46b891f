"""The blocks that the report trains a scaffold at, rescaled from GPT-2."""

from claimtest.spec.layers import WINDOWS

WINDOWS.add("scaffold", "8..10 of 12", __name__)
