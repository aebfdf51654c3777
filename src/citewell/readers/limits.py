"""How much one source may cost to read."""

from dataclasses import dataclass

from citewell.errors import UnreadableError

MB = 1024 * 1024


@dataclass(frozen=True)
class ReadLimits:
    file_mb: float = 200
    unpacked_mb: float = 500
    seconds: float = 120

    def check_file(self, size: int) -> None:
        if size > self.file_mb * MB:
            raise UnreadableError(f"it is over the limit of {self.file_mb:g} MB for a file")

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_mb * MB:
            raise UnreadableError(f"it is over the limit of {self.unpacked_mb:g} MB when unpacked")
