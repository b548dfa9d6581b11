from orders.operations import is_unfinished as is_unfinished
from orders.operations import waiting_units as waiting_units
