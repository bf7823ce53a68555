"""What results and sweeps can both be turned into."""


class Views:
    """Figures and the report."""
