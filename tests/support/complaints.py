"""A site of its own, with every kind of attribute and index. `ROOT_URLCONF` can name it."""

from enum import Enum

from django.core.validators import RegexValidator
from django.urls import include, path

from tablestock import (
    Children,
    Choice,
    Date,
    Email,
    Entity,
    Flag,
    Independents,
    Integer,
    Reference,
    Text,
    TextList,
    Timestamp,
    child_of,
    independent,
    rule,
    searchable,
    sorted_by,
)
from tablestock.web import Pages


class Urgency(Enum):
    CAN_WAIT = "low"
    TODAY = "high"


class Operator(Entity):
    key = independent("WEB_OPERATOR")

    name: Text = Text(required=True)
    email: Email = Email(unique=True)
    retired: Flag = Flag()

    words = searchable("name")


class Complaint(Entity):
    key = independent("WEB_COMPLAINT", auto_id=True)

    name: Text = Text(required=True)
    slug: Text = Text(validators=[RegexValidator("^[a-z]*$", "Use small letters.")])
    kind: Text = Text(choices={"bug": "A fault", "wish": "A wish"}, default="wish")
    urgency: Choice[Urgency] = Choice(Urgency)
    tags: TextList = TextList(max_items=3)
    start: Date = Date()
    due: Date = Date(help_text="When <they> need it.")
    hours: Integer = Integer(default=8)
    operator: Reference = Reference(Operator)
    opened: Timestamp = Timestamp(auto="created")

    by_name = sorted_by("name")
    by_due = sorted_by("due")
    by_operator = sorted_by("due", within="operator")
    words = searchable("name")
    in_time = rule(
        lambda start, due: not (start and due) or start <= due, "It is before the start.", on="due"
    )


class Photo(Entity):
    key = child_of(Complaint, "WEB_PHOTO")

    name: Text = Text()

    words = searchable("name")


operators, complaints, photos = Independents(Operator), Independents(Complaint), Children(Photo)


class OperatorPages(Pages[Operator]):
    repository = operators
    fields = ["name", "email"]

    def can_view(self, request, parent_id):
        return True

    def entity_is_visible(self, request, entity):
        return not entity.retired


class ComplaintPages(Pages[Complaint]):
    repository = complaints
    fields = [*Complaint.own_attributes()]

    def can_view(self, request, parent_id):
        return True


class PhotoPages(Pages[Photo]):
    repository = photos
    fields = ["name"]

    def can_view(self, request, parent_id):
        return True


urlpatterns = [
    path("complaints/<entity_id:parent_id>/photos/", PhotoPages().urls),
    path("operators/", OperatorPages().urls),
    path("complaints/", ComplaintPages().urls),
    path("", include("config.urls")),
]
