"""The paper's measures of paths, margins and readbacks."""
