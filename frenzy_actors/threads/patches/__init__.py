"""Stand-ins for threading's and pykka's primitives, a file for each. install.py puts them in place."""
