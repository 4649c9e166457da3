"""Which engines exist, what they can do and where they are installed."""
