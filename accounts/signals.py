from django.dispatch import Signal

# Sent with `user_id` and `username`, for apps above this one to drop what they hold of a person.
# An erasure that was interrupted sends it again.
erasing = Signal()
