"""From a model to lists."""
