"""Times every feature through the pages, the API and the commands."""
