"""What the actors of an exhaustive search share. It orders steps by their messages alone, so a change is no proof."""
