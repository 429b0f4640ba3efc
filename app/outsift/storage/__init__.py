"""The database: its engine, schema, job queue and backups."""
