"""What `scripts/smoke.py` runs."""
