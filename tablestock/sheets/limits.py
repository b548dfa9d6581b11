"""Bounds on what a file may hold, so that no file can exhaust memory."""

MB = 1024 * 1024

CELL_CHARACTERS = 400_000  # no longer text fits in an item
ROW_SIZE = 4 * MB  # room for the largest item, written as JSON
COLUMNS = 2_000
ROWS = 1_048_576  # as in Excel; files of items have no such limit
ROWS_ABOVE_HEADER = 50
NESTING = 32  # as in DynamoDB
WORKBOOK_MEMORY = 400 * MB


def unpacked_size(packed_size: int) -> int:
    """Real data packs 5 to 30 times; far more than that is a decompression bomb."""
    return min(max(32 * MB, 200 * packed_size), 2048 * MB)
