from tablestock.web.views.table import table_browser

__all__ = ["table_browser"]
