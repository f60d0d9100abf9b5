"""The private names of other libraries that we use, in one file for each."""
