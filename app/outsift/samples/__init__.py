"""Made-up data to try Outsift on, and simulated annotators who vote on it."""
