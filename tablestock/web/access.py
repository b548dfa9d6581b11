"""Who may see and change what. It is said once for an entity, and pages and APIs all ask here."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Generic, Literal, cast

from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect

from tablestock.table.repositories import E, Repository, repository_for
from tablestock.table.schema.entities import Entity
from tablestock.web.errors import json_error, wants_json
from tablestock.web.links import pages_of

View = Callable[..., HttpResponseBase]
Right = Literal["view", "add", "change", "delete"]

RULES = (
    "can_view",
    "can_add",
    "can_change",
    "can_delete",
    "scope",
    "entity_is_visible",
    "entity_is_listed",
    "reference_is_allowed",
)

declared_access: dict[type[Entity], "Access[Any]"] = {}


class Access(Generic[E]):
    """Set `entity_type` and override the rules that differ from Django's permissions."""

    entity_type: type[E]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # `Pages` are put in force by being mounted.
        if (entity_type := vars(cls).get("entity_type")) and not hasattr(cls, "urls"):
            if entity_type in declared_access:
                raise TypeError(f"{entity_type.__name__} already has an Access. Keep one.")
            declared_access[entity_type] = cls()

    # The rules, for a site to override. `parent_id` is "" for all but children and links.

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        return self._by_default(request, "view", parent_id) or self.can_change(request, parent_id)

    def can_add(self, request: HttpRequest, parent_id: str) -> bool:
        return self._by_default(request, "add", parent_id)

    def can_change(self, request: HttpRequest, parent_id: str) -> bool:
        return permits(request, permission_for(self.entity_type, "change"))

    def can_delete(self, request: HttpRequest, parent_id: str) -> bool:
        return self._by_default(request, "delete", parent_id)

    def scope(self, request: HttpRequest) -> Mapping[str, Any]:
        """The values that make an entity this visitor's tenant's, such as `{"org": "acme"}`."""
        return {}

    def entity_is_visible(self, request: HttpRequest, entity: E) -> bool:
        """To a visitor for whom this is false, neither the entity nor its children exist."""
        return True

    def entity_is_listed(self, request: HttpRequest, entity: E) -> bool:
        """Whether lists, searches and menus show one that is visible."""
        return True

    def reference_is_allowed(self, request: HttpRequest, name: str, target: Entity) -> bool:
        """Whether this target may be chosen. A link's two ends are `parent_id` and `id`."""
        return True

    # The answers, for views to ask.

    def allows(self, request: HttpRequest, right: Right, parent_id: str = "") -> bool:
        """Nobody changes what they cannot see: a refusal or a conflict would show it."""
        rule = getattr(self, f"can_{right}")
        return self.can_view(request, parent_id) and (right == "view" or rule(request, parent_id))

    def shows(self, request: HttpRequest, entity: E) -> bool:
        """Whether it exists for this visitor: in their scope, visible, and under such a parent."""
        return (
            all(getattr(entity, name) == value for name, value in self.scope(request).items())
            and self.entity_is_visible(request, entity)
            and self.shows_parent(request, entity.parent_id)
        )

    def shows_parent(self, request: HttpRequest, parent_id: str) -> bool:
        key = self.entity_type.key
        if not (key.parent and parent_id):
            return True
        if self.scope(request).get("parent_id", parent_id) != parent_id:
            return False
        # The parent is read only where it could be hidden.
        if not overrides(access := access_for(key.parent), "entity_is_visible", "scope"):
            return True
        parent = read_once(request, key.parent, parent_id)
        # An orphan is nobody's tenant's.
        return access.shows(request, parent) if parent else not access.scope(request)

    def lists(self, request: HttpRequest, entity: E) -> bool:
        return self.shows(request, entity) and self.entity_is_listed(request, entity)

    def may_refer(self, request: HttpRequest, name: str, target: Entity) -> bool:
        """Whether this visitor may set the reference `name` to that target."""
        theirs = access_for(type(target))
        # Without a word from the site, nobody picks what they could not see.
        opened = theirs.allows(request, "view") or overrides(self, "reference_is_allowed")
        return (
            opened
            and theirs.shows(request, target)
            and self.reference_is_allowed(request, name, target)
        )

    def vouches_for(self, target: type[Entity]) -> bool:
        """Whether `reference_is_allowed` alone decides, since that type has no rules of its own."""
        unruled = isinstance(access_for(target), PermissionsOnly)
        return unruled and overrides(self, "reference_is_allowed")

    def repository_for(self, request: HttpRequest) -> Repository[E, ...]:
        """A repository through which this visitor reaches no other tenant."""
        return scoped(repository_for(self.entity_type), self.scope(request))

    def _by_default(self, request: HttpRequest, right: Right, parent_id: str) -> bool:
        if overrides(self, "can_change"):
            return self.can_change(request, parent_id)
        return permits(request, permission_for(self.entity_type, right))


class PermissionsOnly(Access[E]):
    """For a type of which the site has said nothing."""

    def __init__(self, entity_type: type[E]) -> None:
        self.entity_type = entity_type


def access_for(entity_type: type[E]) -> Access[E]:
    """Its own `Access`, or else its mounted `Pages`, or else Django's permissions alone."""
    return declared_access.get(entity_type) or pages_of(entity_type) or PermissionsOnly(entity_type)


def scoped(repository: Repository[E, ...], scope: Mapping[str, Any]) -> Repository[E, ...]:
    return repository.scoped(**scope) if scope else repository


def overrides(hooks: Access[Any], *names: str) -> bool:
    """Whether the site has its own version of any of these."""
    homes = (str(getattr(hooks, name).__module__) for name in names)
    return not all(home.startswith("tablestock.web.") for home in homes)


def read_once(request: HttpRequest, entity_type: type[E], id: str) -> E | None:
    """A parent, which every row of a list and then the page's heading ask for."""
    known = vars(request).setdefault("_tablestock_parents", {})
    if (entity_type, id) not in known:
        known[entity_type, id] = repository_for(entity_type).get_or_none(id)
    return cast(E | None, known[entity_type, id])


def permission_for(entity_type: type[Entity], right: Right) -> str:
    """Named as Django names a model's: `library.change_bookcopy`."""
    app = apps.get_containing_app_config(entity_type.__module__)
    label = app.label if app else entity_type.__module__.partition(".")[0]
    return f"{label}.{right}_{entity_type.__name__.lower()}"


def is_staff(request: HttpRequest) -> bool:
    return bool(getattr(getattr(request, "user", None), "is_staff", False))


def permits(request: HttpRequest, permission: str) -> bool:
    """Staff have every permission, and others those that `has_perm` gives them."""
    user = getattr(request, "user", None)
    return is_staff(request) or bool(user and user.has_perm(permission))


def turn_away(request: HttpRequest) -> HttpResponseBase:
    """Send a stranger to sign in, and refuse anyone else."""
    if wants_json(request):
        return json_error(403, "Sign in with an account that has the right to this page.")
    if not hasattr(request, "user") or request.user.is_authenticated:
        raise PermissionDenied
    # Imported late: a site need not have Django's auth installed.
    from django.contrib.auth.views import redirect_to_login

    return redirect_to_login(request.get_full_path())


def staff_only(view: View) -> View:
    return _only_if(is_staff, view)


def needs_permission(permission: str) -> Callable[[View], View]:
    return lambda view: _only_if(lambda request: permits(request, permission), view)


def _only_if(test: Callable[[HttpRequest], bool], view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return view(request, **kwargs) if test(request) else turn_away(request)

    return guarded


def post_only(view: View) -> View:
    """For a button whose path is one below its page's. Signing in comes back to it with a GET."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return view(request, **kwargs) if request.method == "POST" else HttpResponseRedirect("../")

    return guarded
