from django.urls import path

from examples.tracker import views

urlpatterns = [
    path("me/", views.MyMemberships.as_view()),
    path("orgs/", views.OrgViewSet.urls()),
    path("orgs/<str:org>/members/", views.MemberViewSet.urls()),
    path("orgs/<str:org>/projects/", views.ProjectViewSet.urls()),
    path("orgs/<str:org>/issues/", views.IssueViewSet.urls()),
    path("orgs/<str:org>/feed/", views.FeedViewSet.urls()),
    path("orgs/<str:org>/notices/", views.NoticeViewSet.urls()),
]
