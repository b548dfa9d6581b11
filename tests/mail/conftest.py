import pytest

from mail.operations import queue_mail

TEMPLATE = "\nHello {{ name }}\n\n{{ text }}\n{{ site_url }}/orders/\n"


@pytest.fixture
def template(settings, tmp_path):
    (tmp_path / "note.txt").write_text(TEMPLATE)
    (engine,) = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}]
    return "note.txt"


@pytest.fixture
def write(shop, postbox, template):
    def write(to="abel@example.com", user_id="U1", name="Abel", text="Thank you."):
        queue_mail(user_id, to, template, {"name": name, "text": text})

    return write
