"""An entity's own page."""

from django.http import HttpRequest, HttpResponse

from tablestock.web.views.base import EntityView


class DetailView(EntityView):
    def get(self, request: HttpRequest) -> HttpResponse:
        entity = self.load()
        context = {
            "title": self.showing.title(entity),
            "crumbs": self.crumbs(),
            "entity": entity,
            "facts": self.showing.facts(entity, self.pages.fields),
        }
        return self.render("detail", **context | self.pages.detail_context(request, entity))
