"""Running commands, and measuring what they cost."""
