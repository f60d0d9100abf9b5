"""The release number, which traces carry because exact replay depends on it."""

RELEASE = "0.4.0"
