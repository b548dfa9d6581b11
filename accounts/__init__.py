"""The shop's customers and staff: signing in and up, rights and privacy, on `tablestock.auth`."""
