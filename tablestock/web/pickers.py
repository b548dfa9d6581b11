"""The form field that picks an entity by name: a menu of a few, or a search among many."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Listing, Page
from tablestock.table.repositories import Independents
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes.folding import caseless, plain_words
from tablestock.web import search
from tablestock.web.access import Access, access_for, overrides, scoped
from tablestock.web.display import is_named
from tablestock.web.labels import in_quotes
from tablestock.web.links import pages_of

LONGEST_MENU = 100


class Candidates:
    """What may be picked when the visitor is not known: an ID, of a type that hides nothing."""

    def __init__(self, target: type[Entity]) -> None:
        self.target = target
        self.repository: Independents[Entity, ...] = Independents(target)

    def everything(self) -> Listing[Entity] | None:
        return None

    def hits(self, query: str) -> Listing[Entity] | None:
        return None

    def accepts(self, entity: Entity) -> bool:
        if overrides(access_for(self.target), "scope", "entity_is_visible"):
            raise TypeError(
                f"Who may choose a {self.target.noun()} depends on the visitor. "
                "Give the form request=request."
            )
        return True

    def name(self, entity: Entity) -> str:
        return entity.id

    def get(self, id: str) -> Entity | None:
        try:
            return self.repository.get_or_none(id)
        except Invalid:
            # Too long for an ID, but it may be a name.
            return None

    def name_of(self, id: str) -> str:
        entity = self.get(id) if id else None
        return self.name(entity) if entity else id

    def few(self) -> list[Entity] | None:
        """All of them, if they fit in a menu."""
        listing = self.everything()
        page = None if listing is None else listing.page(size=LONGEST_MENU)
        return None if page is None or page.next_cursor else page.items

    def matching(self, query: str) -> Page[Entity]:
        if (page := search.by_index(self.hits(query))) is not None:
            return page
        listing = self.everything()
        return Page([]) if listing is None else search.by_reading(listing, query, ()).page()


class _ForVisitor(Candidates):
    """What the target's own rules show this visitor, less what the form's rules exclude."""

    def __init__(
        self, target: type[Entity], request: HttpRequest, form_access: Access[Any], field: str
    ) -> None:
        super().__init__(target)
        self.request, self.form_access, self.field = request, form_access, field
        self.pages, self.access = pages_of(target), access_for(target)
        self.offered = self.access.allows(request, "view") or form_access.vouches_for(target)
        self.scope = self.access.scope(request) if self.offered else {}

    def everything(self) -> Listing[Entity] | None:
        if not self.offered:
            return None
        if self.pages and overrides(self.pages, "listing"):
            return self._listed(self.pages.listing(self.request, ""))
        return self._listed(search.everything(scoped(self.repository, self.scope)))

    def hits(self, query: str) -> Listing[Entity] | None:
        if not self.offered:
            return None
        if self.pages:
            return self._listed(self.pages.listing_for_search(self.request, "", query))
        return self._listed(search.hits_for(self.repository, query, self.scope))

    def accepts(self, entity: Entity) -> bool:
        return self.form_access.may_refer(self.request, self.field, entity)

    def name(self, entity: Entity) -> str:
        # Or by its ID, as one that does not exist would be.
        named = is_named(self.request, self.form_access, self.field, entity)
        return str(entity) if named else entity.id

    def _listed(self, listing: Listing[Entity] | None) -> Listing[Entity] | None:
        if listing is None:
            return None
        return listing.where(lambda it: self.access.lists(self.request, it) and self.accepts(it))


def narrow_choices(
    fields: Mapping[str, forms.Field], request: HttpRequest, access: Access[Any]
) -> None:
    """Hold a form's references to what this visitor may choose."""
    for name, field in fields.items():
        if isinstance(field, ReferenceField):
            target = field.widget.candidates.target
            field.widget.candidates = _ForVisitor(target, request, access, name)


class Picker(forms.Widget):
    """Sends an ID from its menu, or what was typed in its box, which takes precedence."""

    candidates: Candidates
    # What the last search found, for the visitor to choose from.
    matches: tuple[Entity, ...] = ()

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        return data.get(f"{name}-find", "").strip() or data.get(name)

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        value = value or ""
        few = self.candidates.few()
        names = {each.id: self.candidates.name(each) for each in few or self.matches}
        if value and value not in names and (chosen := self.candidates.get(value)):
            names[value] = self.candidates.name(chosen)
        if few is not None:
            # A menu that lacked the stored value would send another in its place.
            return self._menu(name, value, ({value: value} if value else {}) | names, attrs)
        box = forms.TextInput({"dir": "auto", "placeholder": "Type a name or an ID"})
        if not names:
            return box.render(name, value, attrs)
        label = f"Or find another {self.candidates.target.noun()} by name"
        return format_html(
            '{}<label class="hint find">{} {}</label>',
            self._menu(name, value, names, attrs),
            label,
            box.render(f"{name}-find", ""),
        )

    def _menu(self, name: str, value: str, names: dict[str, str], attrs: Any) -> SafeString:
        uses = Counter(names.values())
        options = [(id, f"{text} ({id})" if uses[text] > 1 else text) for id, text in names.items()]
        options.sort(key=lambda option: plain_words(option[1]))
        blank = "Choose one" if self.is_required or self.matches else "None"
        return forms.Select(choices=[("", blank), *options]).render(name, value, attrs)


class ReferenceField(forms.CharField):
    """Takes an ID or a name, and gives the ID."""

    widget: Any = Picker

    def __init__(self, target: type[Entity], **options: Any) -> None:
        # Another program's ID may end in a space.
        super().__init__(strip=False, **options)
        self.widget.candidates = Candidates(target)

    def to_python(self, value: Any) -> str:
        text = super().to_python(value) or ""
        candidates = self.widget.candidates
        if not text or ((entity := candidates.get(text)) and candidates.accepts(entity)):
            return text
        page = candidates.matching(text.strip()[: search.LONGEST_QUERY])
        wanted = caseless(text.strip())
        exact = [each for each in page if caseless(str(each)) == wanted]
        if len(exact) == 1 and not page.next_cursor:
            return str(exact[0].id)
        self.widget.matches = tuple(page)
        raise forms.ValidationError(_not_settled(candidates.target.noun(), text, page))


def _not_settled(noun: str, text: str, page: Page[Entity]) -> str:
    if page.items:
        more = " If it is not there, type more of its name." if page.next_cursor else ""
        return f"Choose the {noun} that you mean by {in_quotes(text)} from the menu.{more}"
    if page.next_cursor:
        return f"{in_quotes(text)} was not found in the first part of the list. Type its ID."
    return f"There is no {noun} {in_quotes(text)} to choose. Check the name or the ID."
