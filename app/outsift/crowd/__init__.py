"""One link that lets a crowd into one session: shares of questions, check questions and completion codes."""
