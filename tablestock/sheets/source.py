from tablestock.sheets.inputs import InputFile as Source
from tablestock.sheets.inputs import open_file

__all__ = ["Source", "open_file"]
