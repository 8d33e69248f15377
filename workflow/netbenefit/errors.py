"""The one exception for mistakes that a user can mend."""


class UserError(Exception):
    """Problems in a study, its data or its text. Shown as plain sentences, with no traceback."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return "\n".join([f"{len(self.problems)} problems:", *(f"- {p}" for p in self.problems)])
