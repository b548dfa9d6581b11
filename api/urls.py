"""One route for all of the API, so that pages and commands start without importing DRF."""

from django.http import HttpRequest, HttpResponseBase
from django.urls import re_path, resolve
from django.views.decorators.csrf import csrf_exempt


# The API takes tokens and no cookies, so another site's form can do nothing here.
@csrf_exempt
def dispatch(request: HttpRequest) -> HttpResponseBase:
    request.resolver_match = match = resolve(request.path_info, "api.routes")
    response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
    response["Cache-Control"] = "private, no-store"
    return response


urlpatterns = [re_path(r"^", dispatch, name="api")]
