from django.urls import path

from catalog.projects.pages import GamePages, MembershipPages, ProjectPages
from tablestock.web.views.creating import CreateView

urlpatterns = [
    path("projects/", ProjectPages().urls),
    path(
        "projects/<entity_id:id>/members/new/",
        CreateView.as_view(pages=MembershipPages()),
        name="project-add-member",
    ),
    path("users/<entity_id:parent_id>/games/", GamePages().urls),
    path("users/<entity_id:parent_id>/memberships/", MembershipPages().urls),
]
