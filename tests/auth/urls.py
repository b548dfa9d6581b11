from django.contrib.auth.decorators import login_required, permission_required
from django.http import HttpResponse
from django.urls import include, path


def profile(request):
    return HttpResponse(f"<p>Hello, {request.user}</p>")


async def later(request):
    return HttpResponse(f"<p>Hello, {await request.auser()}</p>")


urlpatterns = [
    path("accounts/", include("django.contrib.auth.urls")),
    path("accounts/profile/", login_required(profile)),
    path("async/", login_required(later)),
    path("staff/", permission_required("books.change_book", raise_exception=True)(profile)),
]
