"""Drafting models for a table that another program filled."""

from tablestock.inspecting.drafts import draft_of, draft_of_model

__all__ = ["draft_of", "draft_of_model"]
