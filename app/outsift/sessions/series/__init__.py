"""Sessions that build on one another, batch after batch, and the model that each leaves."""
