from reports.exports import PRODUCT_HEADER, product_rows
from tablestock.management import ExportCommand


class Command(ExportCommand):
    help = "Writes every product to a CSV file that Excel opens and import_products reads."
    example = "products.csv"
    header = PRODUCT_HEADER
    rows = staticmethod(product_rows)
