"""What users, projects, games and products have in common."""

from tablestock import Entity, Text


class Named(Entity):
    name: Text = Text("Name", required=True)
    description: Text = Text("Description", max_length=20_000, multiline=True)
