"""The backend's own entities. Django imports this module, so every command can recognise them."""

from tablestock import Entity, Flag, Independents, Integer, Text, TextList, independent


class WebSession(Entity):
    """Its ID is a hash of the cookie, so reading the table does not sign anyone in."""

    key = independent("WEB_SESSION", listed=False)
    never_shown = True
    transient = True

    data: Text = Text(max_length=300_000, secret=True)
    # The browser was sent a new key, and this row only serves requests that were on their way.
    replaced: Flag = Flag()
    expires_at: Integer = Integer()


class IdempotencyKey(Entity):
    """What became of the API's requests with one `Idempotency-Key`."""

    key = independent("#IDEMPOTENCY", listed=False)
    never_shown = True
    transient = True

    token: Text = Text()
    # A digest of the request. It is blank after a refusal, which leaves the key free.
    request: Text = Text()
    # The IDs of what the request made.
    made: TextList = TextList(max_length=2048)
    expires_at: Integer = Integer()


web_sessions = Independents(WebSession)
idempotency_keys = Independents(IdempotencyKey)
