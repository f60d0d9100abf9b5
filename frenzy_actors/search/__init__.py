"""The search for races: sampling, partial-order reduction, shrinking and the verdict. It knows no engine."""
