"""The paper's windows of layers. Where it gives no rule, Qwen's are rescaled."""

from claimtest.spec.layers import WINDOWS

for name, layers in {
    "decision": "70%..92%",
    "late-decision": "20..25 of 28",
    "pre": "7..19 of 28",
    "precursor": "17..19 of 28",
    "edit-operator": "15..19 of 28",
    "edit-precursor": "17..19 of 28",
    "edit-decision": "20..25 of 28",
}.items():
    WINDOWS.add(name, layers, __name__)
