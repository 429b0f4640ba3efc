"""The adaptive method for a table with a group column: a row is an outlier when it does not belong in its group."""
