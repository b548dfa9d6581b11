import os

from django.core.wsgi import get_wsgi_application

from tablestock import current_table

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = get_wsgi_application()
print(f"Tablestock uses the {current_table()}", flush=True)
