"""What every other package may use: settings, logs, errors and their wording."""
