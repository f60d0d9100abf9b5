"""The window, drawing, input and widgets, from which every screen is made."""
