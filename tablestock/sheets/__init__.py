"""Lists as people save them. Nothing here knows Django, commands or shops."""

from tablestock.sheets.cells import Unreadable
from tablestock.sheets.codes import Codes
from tablestock.sheets.headers import Layout
from tablestock.sheets.numbers import Numbers
from tablestock.sheets.problems import BadFile, Findings
from tablestock.sheets.sheet import Hints, Row, Sheet
from tablestock.sheets.spool import Spool
from tablestock.table.batching import batches

__all__ = [
    "BadFile",
    "Codes",
    "Findings",
    "Hints",
    "Layout",
    "Numbers",
    "Row",
    "Sheet",
    "Spool",
    "Unreadable",
    "batches",
]
