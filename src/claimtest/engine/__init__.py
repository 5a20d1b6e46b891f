"""Reading and editing states. `engine.model` imports neither torch nor transformers."""
