"""The one palette and spacing scale. Sizes are in design pixels, which the canvas scales."""

BACKGROUND = "#12162a"
PANEL = "#1c2240"
SUNKEN = "#171c35"
RAISED = "#2c3560"
HOVERED = "#3b467c"
PRESSED = "#232a4e"
OUTLINE = "#465290"
VEIL = "#0a0d1cb8"

TEXT = "#f2f4ff"
MUTED = "#9ea8d6"
DISABLED = "#5c6596"
INK = "#171a2b"

YELLOW = "#ffd23f"
GREEN = "#4fdc8b"
RED = "#ff6b6b"
PALE_RED = "#ff9d9d"
BLUE = "#4da8ff"
ORANGE = "#ff9a2e"
PINK = "#ff70c8"

#: Every screen is laid out to fit this, and so fits any window. At 800 by 480 its scale is 0.8.
DESIGN = (1000, 600)

GAP = 8
MARGIN = 16
RADIUS = 10
BUTTON_HEIGHT = 38

SMALL = 13
BODY = 16
LARGE = 20
TITLE = 32

NOTICE_SECONDS = 2.5
