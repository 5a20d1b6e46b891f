"""claimtest from a notebook or a script. Import these names from `claimtest` itself."""
