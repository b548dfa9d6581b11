"""A site's own fields on the edit page, and its own way of saving."""

import pytest
from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile

from tablestock.web import entity_form
from tests.support.complaints import Complaint, Operator, OperatorPages, operators
from tests.support.rows import just_before

EDIT = "/operators/zed/edit/"


class BadgeForm(entity_form(Operator, ["name", "email"])):
    badge = forms.FileField(required=False)
    why = forms.CharField(required=False)

    def clean(self):
        if self.cleaned_data.get("name") == "Boss" and "zed" in self.cleaned_data["email"]:
            self.add_error("email", "The boss has another address.")


@pytest.fixture
def saved(desk, monkeypatch):
    calls = []

    def save_edited(self, request, entity, changes, data):
        calls.append((changes, data["why"], data["badge"] and data["badge"].read()))
        return operators.merge(entity, **changes) if changes else entity

    monkeypatch.setattr(OperatorPages, "edit_form_for", lambda *_: BadgeForm)
    monkeypatch.setattr(OperatorPages, "save_edited", save_edited)
    return calls


def badge():
    return SimpleUploadedFile("badge.png", b"picture")


def test_an_upload_alone_is_something_to_save(desk, saved):
    page = desk.open(EDIT)
    assert page.html.main.form["enctype"] == "multipart/form-data"
    assert "nothing new to save" in page.press("Save").text
    assert "Saved" in page.press("Save", badge=badge()).text
    assert saved == [({}, "", None), ({}, "", b"picture")]


def test_a_save_that_lost_a_race_gets_the_whole_upload_again(desk, saved):
    page = desk.open(EDIT)
    just_before("TransactWriteItems", lambda: operators.merge(operators.get("zed"), name="Mine"))
    page.press("Save", name="Mine", badge=badge())
    assert saved == [({"name": "Mine"}, "", b"picture"), ({}, "", b"picture")]


def test_the_conflict_page_keeps_own_fields_and_asks_for_the_file_again(desk, saved):
    page = desk.open(EDIT)
    operators.merge(operators.get("zed"), name="Theirs")
    conflict = page.press("Save", name="Mine", why="Married", badge=badge())
    assert (conflict.status, "Choose your file again" in conflict.text, saved) == (409, True, [])
    conflict.press("Save these choices", badge=badge())
    assert saved == [({"name": "Mine"}, "Married", b"picture")]


def test_the_form_s_own_objection_to_an_untouched_field_stands(desk, saved):
    page = desk.open(EDIT).press("Save", name="Boss")
    assert (page.status, "another address" in page.text, saved) == (400, True, [])


def test_one_mistake_gets_one_message(monkeypatch):
    monkeypatch.setattr(Complaint.hours, "minimum", 1)
    form = entity_form(Complaint, ["hours"])({"hours": "0"})
    assert form.errors == {"hours": ["Ensure this value is greater than or equal to 1."]}
