from django.urls import path

from examples.tracker import views

urlpatterns = [
    path("me/", views.MyMemberships.as_view()),
    path("orgs/", views.OrgViewSet.urls()),
    path("orgs/<org>/members/", views.MemberViewSet.urls()),
    path("orgs/<org>/projects/", views.ProjectViewSet.urls()),
    path("orgs/<org>/issues/", views.IssueViewSet.urls()),
    path("orgs/<org>/feed/", views.FeedViewSet.urls()),
    path("orgs/<org>/notices/", views.NoticeViewSet.urls()),
]
