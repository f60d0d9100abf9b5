"""The broken programs that `frenzy lab start` writes. Each imports only public names, and the puzzles run them too.

Their lines are short, so that they fit the lab's source pane.
"""
