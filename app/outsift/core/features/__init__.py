"""From cells to numbers: column types, row vectors, distances, neighbours and detectors."""
