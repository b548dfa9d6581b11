from catalog.exporting import HEADER, product_rows
from tablestock.management import ExportCommand


class Command(ExportCommand):
    help = "Writes every product to a CSV file that Excel opens and import_products reads."
    example = "products.csv"
    header = HEADER
    rows = staticmethod(product_rows)
