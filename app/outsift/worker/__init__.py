"""The worker: takes jobs from the queues, and runs each in a process of its own."""
