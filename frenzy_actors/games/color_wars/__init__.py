"""Color Wars: place orange, and race blue and pink to fill a pattern of lines."""
