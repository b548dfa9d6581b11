from tablestock.sheets.outputs import Value, csv_lines, private_file

__all__ = ["Value", "csv_lines", "private_file"]
