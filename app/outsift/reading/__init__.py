"""Turns a file into named columns and rows of cells as typed. Knows no database."""
