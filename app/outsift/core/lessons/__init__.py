"""What a session has learned, in a form that judges rows which it never saw."""
