"""What the commands share: parsing, printing, signals and worker processes."""
