"""The puzzles that are written in plain pykka. None imports anything of ours."""
