from frenzy_actors.ui.kit import theme
from frenzy_actors.ui.paused.listing import coloured

LINES = [
    "def receive(self, message):",
    '    """Not code:',
    '    if # nor a comment"""',
    "",
    "    if message is Stop:  # but this is",
]


def test_source_keeps_its_text_and_is_coloured_by_what_python_makes_of_it():
    lines = coloured(LINES)
    assert ["".join(word for word, _ in words) for words in lines] == LINES
    assert {colour for word, colour in lines[2] if word.strip()} == {theme.ORANGE}
    assert dict(lines[0])["self"] == theme.MUTED
    assert [dict(lines[4])[word] for word in ("if", "message", "Stop", "but")] == [
        theme.PINK,
        theme.TEXT,
        theme.BLUE,
        theme.GREEN,
    ]
