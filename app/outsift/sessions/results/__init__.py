"""What a session found: verdicts, the reasons for them, a map of the rows, and exports."""
