"""A view that speaks only JSON."""

from typing import Any

from django.conf import settings
from django.core.signals import got_request_exception
from django.http import HttpRequest
from django.utils.log import log_response
from rest_framework.generics import GenericAPIView
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response

from tablestock.rest import pagination
from tablestock.rest.errors import Problem, exception_handler
from tablestock.rest.openapi import ApiSchema
from tablestock.rest.parsers import JsonParser


class JsonView(GenericAPIView[Any]):
    """It takes JSON within limits, and answers every error with problem details."""

    parser_classes = [JsonParser]
    renderer_classes = [JSONRenderer]
    pagination_class = pagination.ListingPagination
    filter_backends = ()
    schema = ApiSchema()

    def get_exception_handler(self) -> Any:
        return exception_handler

    def handle_exception(self, exc: Exception) -> Any:
        try:
            return super().handle_exception(exc)
        except Exception as error:
            if settings.DEBUG:
                raise
            # As Django does, which would then answer in HTML.
            request = self.request._request
            got_request_exception.send(sender=None, request=request)
            response = Problem(500, "The fault is ours, and it is in the log.").response()
            log_response(
                "%s: %s", "Error", request.path, response=response, request=request, exception=error
            )
            return response

    def options(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Response:
        return Response(status=204)
