"""The errors that are the user's to fix."""


class JoinlabError(ValueError):
    """Bad input. The message names the cause and says what would work."""


class Ambiguous(JoinlabError):
    """Input with several readings that give different rows. One setting says which is meant."""

    def __init__(self, message: str, setting: str, choices: dict[str, str]) -> None:
        super().__init__(message)
        self.setting = setting  # its name in Python
        self.choices = choices  # each value that would settle it, and what that value means here
