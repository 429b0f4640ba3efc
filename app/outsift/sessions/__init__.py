"""A session runs one method over one dataset, as a state machine over the evidence."""
