def printable(words: str) -> str:
    """One line, free of the control characters that steer a terminal or break a table."""
    return (
        words
        if words.isprintable()
        else "".join(c if c.isprintable() or c == "\N{NO-BREAK SPACE}" else " " for c in words)
    )
