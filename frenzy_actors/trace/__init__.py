"""Trace files: the format, the writer, the reader, and the ways to show and export one. It starts no run."""
