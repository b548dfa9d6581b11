"""Who is in a project."""

from catalog.models import Membership, User, memberships, users
from tablestock import Conflict, Invalid, Page, transaction


def add_member(membership: Membership) -> None:
    try:
        with transaction() as writes:
            writes.require(User, membership.parent_id, only_if=User.archived == False)  # noqa: E712
            writes.create(membership)
    except Conflict as error:
        if error.entity_type is not User:
            raise
        raise Invalid("This user is archived. Restore them before adding them.") from error


def remove_member(project_id: str, user_id: str) -> None:
    """Someone who has left already is no error, so the form can be sent twice."""
    if membership := memberships.get_or_none(user_id, project_id):
        memberships.delete(membership)


def with_users(page: Page[Membership]) -> list[tuple[Membership, User | None]]:
    found = users.get_many(membership.parent_id for membership in page)
    return [(membership, found.get(membership.parent_id)) for membership in page]
