"""Pages for the errors that Django raises."""

from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from accounts.views.resuming import after_stale_token
from tablestock.web import error_page


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request could not be understood, or you were signed out meanwhile. Try again."
    if isinstance(exception, DisallowedHost):
        message = "This host name is not in DJANGO_ALLOWED_HOSTS."
    elif isinstance(exception, RequestDataTooBig):
        message = "The form is too large. Go back and shorten what you typed."
    return plain_page(request.path_info, 400, "That cannot be used", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = str(exception) or "Your account does not have the right to this page."
    return error_page(request, 403, "Not allowed", message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 404, "Not found", "There is no page at this address.")


def wrong_method(request: HttpRequest, allowed: str) -> HttpResponse:
    message = "This address does not take that kind of request, so nothing was done."
    response = plain_page(request.path_info, 405, "That cannot be used", message)
    response["Allow"] = allowed
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    return plain_page(
        request.path_info, 500, "Something went wrong", "The fault is ours, and it is in the log."
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if way_on := after_stale_token(request):
        return way_on
    message = (
        "This form has expired or came from another site, so nothing was done. "
        f"Go back, copy what you typed, reload the page and send it again. ({reason})"
    )
    return error_page(request, 403, "The form was refused", message)


def plain_page(path: str, status: int, title: str, message: str) -> HttpResponse:
    if path.startswith("/api/"):
        problem = {"type": "about:blank", "title": title, "status": status, "detail": message}
        return JsonResponse(problem, status=status, content_type="application/problem+json")
    # Without the request, whose session may be the very thing that failed.
    return render(
        None, "tablestock/error.html", {"title": title, "message": message}, status=status
    )
