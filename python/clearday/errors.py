"""The program's errors, with its codes."""


class Error(Exception):
    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.message = message
        self.code = code

    def __str__(self) -> str:
        return self.message


class Refused(Error, ValueError):
    """The request or its input is at fault."""


class Failed(Error):
    """The request was sound, and may work when it is tried again."""
