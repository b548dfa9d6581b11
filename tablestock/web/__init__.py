"""Django forms and pages for entities."""

from tablestock.web.access import (
    Access,
    access_for,
    is_staff,
    needs_permission,
    permission_for,
    permits,
    post_only,
    staff_only,
)
from tablestock.web.downloads import csv_download
from tablestock.web.errors import error_page, error_response
from tablestock.web.fields import SignedField, TextField
from tablestock.web.forms import add_errors, entity_form
from tablestock.web.labels import in_quotes
from tablestock.web.links import crumbs_to, url_for
from tablestock.web.pages import Pages
from tablestock.web.raw_rows import table_browser
from tablestock.web.staff import staff_site

__all__ = [
    "Access",
    "Pages",
    "SignedField",
    "TextField",
    "access_for",
    "add_errors",
    "crumbs_to",
    "csv_download",
    "entity_form",
    "error_page",
    "error_response",
    "in_quotes",
    "is_staff",
    "needs_permission",
    "permission_for",
    "permits",
    "post_only",
    "staff_only",
    "staff_site",
    "table_browser",
    "url_for",
]
