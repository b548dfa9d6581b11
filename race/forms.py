from django import forms

from race.operations import RACE_POLICIES


class RaceForm(forms.Form):
    buyers = forms.IntegerField(min_value=1, max_value=50, initial=12)
    stock = forms.IntegerField(min_value=0, max_value=50, initial=4)
    policy = forms.ChoiceField(
        required=False, choices=[("", "All three"), *((name, name) for name in RACE_POLICIES)]
    )
