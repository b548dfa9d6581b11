"""Who may do what: a visitor's role in the organisation that the address names."""

from examples.tracker.models import Event, Issue, Member, Notice, Org, Project, members
from tablestock.web import Access


def org_of(request):
    path = request.resolver_match.kwargs
    return path.get("org") or path.get("id", "")


def role_of(request):
    """Blank for an outsider, whether or not the organisation exists."""
    if not hasattr(request, "role"):
        known = request.user.is_authenticated and org_of(request)
        member = known and members.get_or_none(org_of(request), request.user.id)
        request.role = member.role if member else ""
    return request.role


class ForMembers(Access):
    writers = ("editor", "admin")

    def can_view(self, request, parent_id):
        return bool(role_of(request))

    def can_change(self, request, parent_id):
        return role_of(request) in self.writers

    def scope(self, request):
        return {"parent_id" if self.entity_type.key.parent else "org": org_of(request)}


class OrgAccess(Access[Org]):
    entity_type = Org

    def can_view(self, request, parent_id):
        return bool(role_of(request)) if org_of(request) else request.user.is_authenticated

    def can_add(self, request, parent_id):
        return True

    def can_change(self, request, parent_id):
        return role_of(request) == "admin"


class MemberAccess(ForMembers):
    entity_type, writers = Member, ("admin",)


class ProjectAccess(ForMembers):
    entity_type, writers = Project, ("admin",)


class IssueAccess(ForMembers):
    entity_type = Issue


class EventAccess(ForMembers):
    entity_type, writers = Event, ()


class NoticeAccess(ForMembers):
    entity_type, writers = Notice, ()

    def scope(self, request):
        return {**super().scope(request), "member": request.user.id}
