"""The people in the catalogue."""

from catalog.models.named import Named
from tablestock import Flag, Independents, independent


class User(Named):
    key = independent("USER")

    archived: Flag = Flag()


users = Independents(User)
