"""What is kept on disk: the saves and the recorded runs. Nothing here needs pygame."""
