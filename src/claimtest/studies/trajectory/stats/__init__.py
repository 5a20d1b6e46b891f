"""Clusters, distances and forests, as the paper uses them."""
