"""The conductor report: the residual stream's tail, and scaffold training."""
