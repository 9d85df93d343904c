"""Figures, and the pages built from them."""
