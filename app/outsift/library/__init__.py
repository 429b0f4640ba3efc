"""What `import outsift` offers."""
