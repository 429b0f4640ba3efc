"""Datasets: uploaded files, their rows and their exports."""
