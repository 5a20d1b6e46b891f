"""Run a few fast claims on real GPT-2, and compare their statistics with the recorded ones.

python -m checks.gpt2_values [--record]
"""

import sys
import tempfile
from pathlib import Path

import claimtest
from checks.evidence import disagreements, report
from claimtest.report.files import read_evidence, to_json
from claimtest.spec.evidence import Evidence, Row

ROOT = Path(__file__).parents[1]
RECORDED = Path(__file__).with_suffix(".json")
CLAIMS = (
    "claims/conductor/in-pretrained.yaml",
    "claims/literature/ioi-backup-name-movers.yaml",
    "claims/literature/ioi-logit-difference.yaml",
    "claims/literature/ioi-name-movers.yaml",
    "claims/literature/massive-activations.yaml",
    "claims/trajectory/chord-alignment.yaml",
    "claims/trajectory/standardised-axis.yaml",
    "docs/examples/heads.yaml",
    "docs/examples/probe.yaml",
    "docs/examples/steering.yaml",
)
KEPT = {"claim", "model", "verdict", "reason", "scale", "statistics"}
TOLERANCE = 1e-3  # Other processors round float32 differently.


def measured() -> list[Row]:
    with tempfile.TemporaryDirectory() as store:
        model = claimtest.load_model("gpt2", store=store)
        runs = [
            claimtest.run_claim(ROOT / claim, model, scale="smoke", audits=False)
            for claim in CLAIMS
        ]
    return [Row(**run.row.model_dump(include=KEPT)) for run in runs]


if __name__ == "__main__":
    rows = measured()
    if "--record" in sys.argv:
        RECORDED.write_bytes(to_json(Evidence(results=rows)))
    problems = disagreements(read_evidence(RECORDED).results, rows, TOLERANCE)
    sys.exit(not report(f"GPT-2, {len(rows)} claims", problems))
