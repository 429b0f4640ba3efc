"""Handing questions to annotators and counting their answers."""
