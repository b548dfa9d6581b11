from mail.models import FAILED, Mail, mails
from tests.support.routes.people import STAFF

RULES = {
    "mail": ([], STAFF),
    "mail-retry": (["U1", "M1"], STAFF),
    "mail-drop": (["U1", "M2"], STAFF),
}


def add_samples():
    for id in ("M1", "M2"):
        words = {"to": "abel@example.com", "subject": "Your order", "problem": "550 No such user"}
        mails.create(Mail(parent_id="U1", id=id, state=FAILED, **words))
