"""What all pages and API routes share: templates, security and error replies."""
