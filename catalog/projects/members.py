from catalog.operations import add_member as add_member
