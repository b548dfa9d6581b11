"""What a project's own commands build on."""

from tablestock.management.base import TableCommand, whole_number
from tablestock.management.exporting import ExportCommand
from tablestock.management.files import SheetCommand
from tablestock.management.restoring import RestoreCommand
from tablestock.sheets.progress import progress

__all__ = [
    "ExportCommand",
    "RestoreCommand",
    "SheetCommand",
    "TableCommand",
    "progress",
    "whole_number",
]
