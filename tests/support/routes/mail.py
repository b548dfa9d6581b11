from mail.tasks import enqueue_mail
from tests.support.routes.people import STAFF

RULES = {"mail": ([], STAFF), "tasks": ([], STAFF)}


def add_samples():
    enqueue_mail("U1", "abel@example.com", "Your order", "Thank you.", failed="550 No such user")
