"""The catalogue's entities and their repositories."""

from catalog.models.movement import Movement, movements
from catalog.models.picture import Picture
from catalog.models.product import Product, picture_host, products
from catalog.models.project import Game, Membership, Project, games, memberships, projects
from catalog.models.shop import DeliveryOption, Shop
from catalog.models.stocked import MAX_STOCK
from catalog.models.user import User, users

__all__ = [
    "MAX_STOCK",
    "DeliveryOption",
    "Game",
    "Membership",
    "Movement",
    "Picture",
    "Product",
    "Project",
    "Shop",
    "User",
    "games",
    "memberships",
    "movements",
    "picture_host",
    "products",
    "projects",
    "users",
]
