"""The process that a run is in: its start, its cores, its collector, its shell, and a watchdog for it."""
