"""The race page."""

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from race import timeline
from race.forms import RaceForm
from race.operations import RACE_POLICIES, run_race, scratch_rows
from tablestock import Invalid
from tablestock.web import staff_only

_SALT = "race"


@staff_only
def race(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _show(request)
    form = RaceForm(request.POST)
    if not form.is_valid():
        return render(request, "race/race.html", {"title": "Race", "form": form}, status=400)
    chosen, races = form.cleaned_data, []
    for policy in [chosen["policy"]] if chosen["policy"] else RACE_POLICIES:
        with scratch_rows(chosen["stock"]) as id:
            races.append(run_race(id, id, chosen["buyers"], policy))
    # The result travels in the link, so a reload shows it again and stores nothing.
    run = signing.dumps([chosen, timeline.summarise(races)], salt=_SALT, compress=True)
    return redirect(reverse("race", query={"run": run}))


def _show(request: HttpRequest) -> HttpResponse:
    chosen, summaries = {}, []
    if run := request.GET.get("run"):
        try:
            chosen, summaries = signing.loads(run, salt=_SALT)
        except signing.BadSignature:
            raise Invalid("This link to a race is damaged. Run the race again.") from None
    context = {
        "title": "Race",
        "form": RaceForm(initial=chosen),
        "runs": [timeline.drawing(summary) for summary in summaries],
    }
    return render(request, "race/race.html", context)
