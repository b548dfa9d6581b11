from django.apps import AppConfig


class PaymentsConfig(AppConfig):
    name = "payments"

    def ready(self) -> None:
        from orders.ways import register
        from payments.gateway import check_settings
        from payments.ways import Card

        check_settings()
        # Also with cards off, since orders may have been paid by card before.
        register(Card())
