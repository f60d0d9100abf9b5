"""The engine for unmodified programs that use threads or pykka."""
