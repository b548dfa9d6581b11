"""An entity's own page, and the one that confirms its deletion."""

import re

from django.http import HttpRequest, HttpResponse
from django.utils.text import get_text_list

from tablestock.table.errors import Conflict, InUse, NotFound
from tablestock.table.schema.entities import Entity
from tablestock.table.writing.dependants import types_going_with
from tablestock.web.access import is_staff
from tablestock.web.links import plural_of
from tablestock.web.views.base import EntityView


class DetailView(EntityView):
    def get(self, request: HttpRequest) -> HttpResponse:
        entity = self.load()
        context = {
            "title": self.display.title(entity),
            "crumbs": self.crumbs(),
            "entity": entity,
            "facts": self.display.facts(entity, self.pages.fields),
        }
        return self.render("detail", **context | self.pages.detail_context(request, entity))


_CHANGED = "It changed after you opened this page, so it was not deleted. This is how it is now."


class DeleteView(EntityView):
    needs = "delete"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._page(self.load())

    def post(self, request: HttpRequest) -> HttpResponse:
        try:
            entity = self.load()
            # Our own mark moves the version, and must not stop us from finishing the job.
            if request.POST.get("stamp") != entity.stamp and not entity.deleting:
                # This very form may have set it aside, and its reply been lost.
                if state := self.pages.set_aside_as(entity):
                    return self.done(
                        self.url_of(entity), f"{self.quoted(entity)} is already {state}."
                    )
                return self._page(entity, _CHANGED)
            kept = self.pages.delete(request, entity)
        except NotFound:
            return self.done(self.url("list"), f"That {self.entity_type.noun()} is already gone.")
        except Conflict:
            return self._page(self.load(), _CHANGED)
        except InUse as error:
            return self._page(
                self.load(), f"{self._in_use(error)} Remove that first, then delete it."
            )
        if kept:
            state = self.pages.set_aside_as(kept) or "set aside"
            return self.done(
                self.url_of(kept), f"{self.quoted(kept)} is in use, so it was {state} instead."
            )
        return self.done(self.url("list"), f"Deleted the {entity.noun()} {self.quoted(entity)}.")

    def _in_use(self, error: InUse) -> str:
        if is_staff(self.request) and not self.access.scope(self.request):
            return str(error)
        # What protects it may be hidden from this visitor, who learns its type and not its name.
        reason = re.split(" [“(]", error.reason)[0].replace("has the ", "has at least one ")
        return f"This {self.entity_type.noun()} {reason}."

    def _page(self, entity: Entity, problem: str = "") -> HttpResponse:
        going = [plural_of(it) for it in types_going_with(self.entity_type) if not it.never_shown]
        return self.render(
            "delete",
            409 if problem else 200,
            title=f"Delete {entity.noun()}",
            crumbs=self.crumbs(entity),
            entity=entity,
            facts=self.display.facts(entity, self.pages.fields),
            problem=problem,
            going_with_it=get_text_list(going, "and"),
        )
