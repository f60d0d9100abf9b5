"""What rewritten code calls as it runs."""
