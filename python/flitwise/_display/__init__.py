"""What a terminal or a notebook shows, as `section`s of plain text."""
