from django.urls import path

from catalog.projects import views
from catalog.projects.pages import GamePages, MembershipPages, ProjectPages

urlpatterns = [
    path("projects/", ProjectPages().urls),
    path("projects/<entity_id:id>/join/", views.add_member, name="project-join"),
    path("projects/<entity_id:id>/leave/", views.remove_member, name="project-leave"),
    path(
        "projects/<entity_id:id>/members/new/",
        MembershipPages().view_of("create"),
        name="project-add-member",
    ),
    path("users/<entity_id:parent_id>/games/", GamePages().urls),
    path("users/<entity_id:parent_id>/memberships/", MembershipPages().urls),
]
