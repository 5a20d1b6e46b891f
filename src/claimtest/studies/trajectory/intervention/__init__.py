"""The paper's interventions: a fitted controller, and what it does to the output."""
