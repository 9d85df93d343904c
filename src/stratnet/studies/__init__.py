"""The experiments of the sources, run through the public API."""
