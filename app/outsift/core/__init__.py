"""The methods: arrays and dataclasses in and out, with no database and no HTTP."""
