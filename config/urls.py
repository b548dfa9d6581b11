from django.urls import include, path

from config import errors
from tablestock.web import table_browser

urlpatterns = [
    path("", include("storefront.urls")),
    path("", include("orders.urls")),
    path("", include("imports.urls")),
    path("", include("catalog.urls")),
    path("", include("accounts.urls")),
    path("", include("mail.urls")),
    path("", include("reports.urls")),
    path("", include("race.urls")),
    path("payments/", include("payments.urls")),
    path("api/", include("api.urls")),
    path("table/", table_browser, name="table"),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
