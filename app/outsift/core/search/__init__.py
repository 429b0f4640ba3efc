"""The default method, `adaptive`: one model for plain tables, groups and a scan's verification. Start at `step`."""
