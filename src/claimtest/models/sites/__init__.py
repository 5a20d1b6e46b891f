"""The sites at which states are read and edited, each registered by its own file."""
