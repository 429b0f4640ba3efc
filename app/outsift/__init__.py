"""Outsift finds the records that don't belong."""

from outsift.base.openmp import guard_against_two_runtimes

guard_against_two_runtimes()
