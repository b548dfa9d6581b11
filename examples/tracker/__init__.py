"""An issue tracker for many organisations, as a JSON API. To try it, from the clone's top folder:

export PYTHONPATH=. DJANGO_SETTINGS_MODULE=examples.tracker.settings SECRET_KEY=for-a-trial
django-admin createsuperuser --noinput --username kim --email kim@example.com
TOKEN=$(django-admin create_token kim)
django-admin runserver &
curl localhost:8000/orgs/ -H "Authorization: Bearer $TOKEN" --json '{"name": "Acme"}'
django-admin run_tasks
"""
