"""How large a request may be. One past a limit is refused before its body is read."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

from config.errors import plain_page

Handler = Callable[[HttpRequest], HttpResponse]

# Room for the packing slips of a hundred orders.
LONGEST_ADDRESS = 16 * 2**10
LARGEST_FORM = 2**20
# Above the upload pages' own limits, so that those can answer a file that is a little too large.
LARGEST_UPLOAD = 32 * 2**20
UPLOAD_PAGES = {"product-import", "product-picture", "settings"}


def size_limits(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        path, stated = request.path_info, request.META.get("CONTENT_LENGTH") or ""
        if len(path) + len(request.META.get("QUERY_STRING", "")) > LONGEST_ADDRESS:
            return _refusal(path, 414, "That address is too long. Shorten what you typed.")
        size = int(stated) if stated.isdecimal() else 0
        if size > LARGEST_FORM and size > largest_body(path):
            return too_large(path)
        return get_response(request)

    return middleware


def largest_body(path: str) -> int:
    try:
        return LARGEST_UPLOAD if resolve(path).url_name in UPLOAD_PAGES else LARGEST_FORM
    except Resolver404:
        return LARGEST_FORM


def too_large(path: str) -> HttpResponse:
    if largest_body(path) == LARGEST_UPLOAD:
        return _refusal(path, 413, "That file is too large. Its page gives the limit.")
    return _refusal(path, 413, "That is over 1 MB, which is too large. Shorten what you sent.")


def _refusal(path: str, status: int, message: str) -> HttpResponse:
    return plain_page(path, status, "That cannot be used", f"{message} Nothing was done.")
