"""The schedulers share one commit, in base.py, and differ only in when and where a delivery is handled."""
