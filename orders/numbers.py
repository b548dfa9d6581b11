from orders.models import typed_number as typed_number
