"""What all pages and API routes share: templates, static files and error replies."""
