"""Refused input."""


class ConfigError(ValueError):
    """Why input was refused: where, what is wrong, and what to do about it.

    Attributes:
        file: The file, folder or example that holds the fault, if any does.
        key: The dotted key, or a place such as `line 3`. Empty if the fault is the whole file's.
        problem: What is wrong.
        fix: What to change.
    """

    __module__ = "flitwise"

    def __init__(self, file: str | None, key: str, problem: str, fix: str) -> None:
        super().__init__(file, key, problem, fix)
        self.file = file
        self.key = key
        self.problem = problem
        self.fix = fix

    def __str__(self) -> str:
        fault = ": ".join(part for part in (self.file, self.key, self.problem) if part)
        return f"{fault}\n  fix: {self.fix}"
