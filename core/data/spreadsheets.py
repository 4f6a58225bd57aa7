"""Text that is on its way to a spreadsheet."""


def as_text(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula, even a quoted one."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
