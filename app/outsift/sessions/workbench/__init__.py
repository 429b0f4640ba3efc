"""What an admin's own work on the rows rests on: an index to search them, their vectors, and marks with their undo."""
