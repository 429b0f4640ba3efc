"""Scans: misfiled (Type M) and out-of-place (Type O) documents in a collection of folders."""
