"""The health check, the client's address behind a proxy, and headers for every page."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from config.errors import wrong_method
from payments.gateway import checkout_origins
from storefront.middleware import shop_of
from tablestock import Misconfigured, TableError, current_table

Handler = Callable[[HttpRequest], HttpResponse]

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'self'; img-src {pictures}; "
    "form-action {forms}; base-uri 'none'; frame-ancestors 'none'"
)
_NO_ANSWER = "The table does not answer. The log says why."
_NOT_SET_UP = "The table is not set up. Run create_table, or see the log."

logger = logging.getLogger("tablestock")


def health_check(get_response: Handler) -> Handler:
    """Ahead of the host and HTTPS checks, since a load balancer asks by IP over plain HTTP."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info not in ("/healthz", "/healthz/"):
            return get_response(request)
        status, body = 200, "ok"
        try:
            current_table().ping()
        except TableError as error:
            # Anyone may ask, so the cause goes to the log alone.
            logger.error("%s", error)
            status, body = 503, _NOT_SET_UP if isinstance(error, Misconfigured) else _NO_ANSWER
        headers = {"Cache-Control": "no-store"}
        return HttpResponse(f"{body}\n", "text/plain; charset=utf-8", status, headers=headers)

    return middleware


def behind_proxy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        hops = request.META.get("HTTP_X_FORWARDED_FOR", "").replace(",", " ").split()
        # Counted from the right: anything further left is the client's own claim.
        if 0 < settings.TABLESTOCK_PROXIES <= len(hops):
            request.META["REMOTE_ADDR"] = hops[-settings.TABLESTOCK_PROXIES]
        return get_response(request)

    return middleware


def page_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # Django's own 405 is blank, and has no handler to replace it.
        if response.status_code == 405 and not response.content:
            response = wrong_method(request, response["Allow"])
        # Django's debug pages need their inline styles.
        if not (settings.DEBUG and response.status_code in (404, 500)):
            hosts = [f"https://{host}" for host in shop_of(request).picture_hosts]
            pictures = " ".join(["'self'", *hosts])
            forms = " ".join(["'self'", *checkout_origins()])
            policy = CONTENT_SECURITY_POLICY.format(pictures=pictures, forms=forms)
            response["Content-Security-Policy"] = policy
        # A page holds one buyer's order ID, so no cache may hand it to another.
        kept = "no-cache" if _is_kept_for_back(request) else "no-store"
        response.setdefault("Cache-Control", f"private, {kept}")
        return response

    return middleware


def _is_kept_for_back(request: HttpRequest) -> bool:
    """What a browser keeps, the Back button shows to the next person after a sign-out.

    A product's pages are kept all the same: their forms carry one-time IDs, and with new ones
    going back and pressing again would order, or take a delivery in, twice.
    """
    path = request.path_info
    personal = settings.SESSION_COOKIE_NAME in request.COOKIES or path.startswith("/accounts/")
    return path.startswith("/products/") or not personal
