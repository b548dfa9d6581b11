"""Pages of a `Listing`, by its own cursors."""

from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.fields import IntegerField
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from tablestock.table.reading.paging import PAGE_SIZE

PARAMETERS = ("cursor", "page_size")


class ListingPagination(BasePagination):
    page_size = PAGE_SIZE
    max_page_size = 100

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        asked = request.query_params.get("page_size", self.page_size)
        try:
            size = IntegerField(min_value=1, max_value=self.max_page_size).run_validation(asked)
        except ValidationError as error:
            raise ValidationError({"page_size": error.detail}) from None
        self.request = request
        self.page = queryset.page(request.query_params.get("cursor") or None, size)
        return list(self.page)

    def get_paginated_response(self, data: Any) -> Response:
        following, previous = map(self._link, (self.page.next_cursor, self.page.previous_cursor))
        return Response({"results": data, "next": following, "previous": previous})

    def _link(self, cursor: str | None) -> str | None:
        return cursor and replace_query_param(self.request.build_absolute_uri(), "cursor", cursor)

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "nullable": True}
        properties = {"results": schema, "next": link, "previous": dict(link)}
        return {"type": "object", "required": list(properties), "properties": properties}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        size = {"type": "integer", "minimum": 1, "maximum": self.max_page_size}
        return [
            {"name": "cursor", "in": "query", "schema": {"type": "string"}},
            {"name": "page_size", "in": "query", "schema": size | {"default": self.page_size}},
        ]
