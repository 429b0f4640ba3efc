"""The adaptive method: rounds of questions, each planned on every answer so far."""
