"""The Triangulated Maximally Filtered Graph."""
