"""The backend's own entity. Django imports this module, so every command can recognise it."""

from tablestock import Entity, Flag, Independents, Integer, Text, independent


class WebSession(Entity):
    """Its ID is a hash of the cookie, so reading the table does not sign anyone in."""

    key = independent("WEB_SESSION", listed=False)
    never_shown = True
    transient = True

    data: Text = Text(max_length=300_000, secret=True)
    # The browser was sent a new key, and this row only serves requests that were on their way.
    replaced: Flag = Flag()
    expires_at: Integer = Integer()


web_sessions = Independents(WebSession)
