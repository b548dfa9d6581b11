from django.contrib.auth import get_user_model
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated

from examples.tracker import access, models
from examples.tracker.models import Issue, Member, Project, issues, members
from tablestock import transaction
from tablestock.rest import EntitySerializer, EntityViewSet, JsonView


class OrgViewSet(EntityViewSet):
    repository = models.orgs

    def perform_create(self, serializer):
        user = self.request.user
        with transaction():
            org = serializer.save()
            members.create(Member(parent_id=org.id, id=user.id, username=str(user), role="admin"))


class MemberSerializer(EntitySerializer):
    class Meta:
        entity, read_only_fields = Member, ["id"]

    def validate(self, values):
        if self.instance:
            if values.get("username", self.instance.username) != self.instance.username:
                raise serializers.ValidationError({"username": "It cannot be changed."})
            return values
        try:
            return {**values, "id": get_user_model().objects.get(username=values["username"]).id}
        except get_user_model().DoesNotExist:
            raise serializers.ValidationError({"username": "Nobody has that username."}) from None


class MemberViewSet(EntityViewSet):
    repository, serializer_class = members, MemberSerializer

    def check_object_permissions(self, request, member):
        if request.method != "GET" and member.id == request.user.id:
            self.permission_denied(request, "Ask another admin to change your own role.")


class MyMemberships(JsonView):
    permission_classes, serializer_class = [IsAuthenticated], MemberSerializer

    def get(self, request):
        page = self.paginate_queryset(members.through(Member.of_user, request.user.id))
        return self.get_paginated_response(MemberSerializer(page, many=True).data)


class ProjectSerializer(EntitySerializer):
    open_issues = serializers.SerializerMethodField()

    class Meta:
        entity = Project

    def get_open_issues(self, project) -> int:
        return issues.total(Issue.open, project.id)


class ProjectViewSet(EntityViewSet):
    repository, serializer_class = models.projects, ProjectSerializer


class IssueSerializer(EntitySerializer):
    class Meta:
        entity = Issue

    def validate_assignee(self, id):
        if id and not members.get_or_none(access.org_of(self.context["request"]), id):
            raise serializers.ValidationError("That member does not exist.")
        return id


class IssueViewSet(EntityViewSet):
    repository, serializer_class, ordering = issues, IssueSerializer, "-created"


class FeedViewSet(EntityViewSet):
    repository, ordering = models.events, "-id"


class NoticeViewSet(EntityViewSet):
    repository, ordering = models.notices, "-id"
