"""The pages of products."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core import paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from catalog import operations, queries, stock
from catalog.caches import needs_the_truth
from catalog.cards import variants_in
from catalog.forms import NewProductForm, PlacesForm, ProductForm, VariantForm
from catalog.models import Product, products
from catalog.models.product import FIELDS, title_of
from tablestock import Invalid, Listing, Page, is_upgraded, side_by_side
from tablestock.web import (
    Pages,
    add_errors,
    crumbs_to,
    in_quotes,
    is_staff,
    post_only,
    staff_only,
    url_for,
)


class ProductPages(Pages[Product]):
    repository = products
    fields = list(FIELDS)

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        return True

    def entity_is_listed(self, request: HttpRequest, entity: Product) -> bool:
        return is_staff(request) or not entity.archived

    def listing_for_search(
        self, request: HttpRequest, parent_id: str, query: str
    ) -> Listing[Product] | None:
        index = Product.archived_words if "archived" in request.GET else Product.words
        return products.through(index, query) if is_upgraded(index) else None

    def context_for_list(self, request: HttpRequest, page: Page[Product]) -> dict[str, Any]:
        """Below the first page of staff's search come the archived products that match."""
        query = request.GET.get("q", "").strip()
        wanted = query and is_staff(request) and not request.GET.keys() & {"archived", "cursor"}
        if not (wanted and is_upgraded(Product.archived_words)):
            return {}
        hits = products.through(Product.archived_words, query).page()
        shown = {product.id for product in page}
        return {
            "archived": [it for it in hits if it.id not in shown],
            "more_archived": hits.next_cursor,
        }

    def detail_context(self, request: HttpRequest, entity: Product) -> dict[str, Any]:
        cursor = request.GET.get("cursor")
        read_levels = (
            (lambda: entity.levels) if needs_the_truth(request) else entity.use_recent_levels
        )
        buyer = getattr(request.user, "user_id", "")
        page, _, allowance = side_by_side(
            lambda: queries.variants_of(entity, cursor),
            read_levels,
            lambda: stock.allowance(entity, buyer) if buyer else None,
        )
        return {
            "allowance": allowance,
            "page": page,
            "variants": page.items,
            "name": title_of(page.items) if page else str(entity),
        }

    def create_form(self) -> type[forms.Form]:
        return NewProductForm

    def create(self, request: HttpRequest, entity: Product, data: dict[str, Any]) -> None:
        entity.quantity = data["stock"] or 0
        entity.uncounted = data["not_counted"]
        operations.add_product(entity, by=request.user.get_username(), reason="New product")

    def edit_form_for(self, request: HttpRequest, entity: Product) -> type[forms.Form]:
        return ProductForm

    def save_edited(
        self, request: HttpRequest, entity: Product, changes: dict[str, Any], data: dict[str, Any]
    ) -> Product:
        return operations.edit_product(entity, **changes)

    def delete(self, request: HttpRequest, entity: Product) -> Product | None:
        return operations.remove_product(entity)

    def set_aside_as(self, entity: Product) -> str:
        return "archived" if entity.archived else ""


@staff_only
@post_only
def restore(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    try:
        operations.edit_product(product, archived=False)
    except Invalid as error:
        messages.error(request, f"It is still archived. {error}")
    else:
        messages.success(request, f"{in_quotes(product)} is no longer archived.")
    return redirect(url_for(product))


@staff_only
@require_http_methods(["GET", "HEAD", "POST"])
def variants(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    if request.method != "POST":
        return _variants_page(request, product)
    form = VariantForm(product, data=request.POST)
    if form.is_valid():
        try:
            added = operations.add_variant(
                product, by=request.user.get_username(), **form.cleaned_data
            )
        except Invalid as error:
            add_errors(form, error)
        else:
            messages.success(request, f"Added {in_quotes(added)}.")
            return redirect("product-variants", id)
    return _variants_page(request, product, 400, form=form)


@staff_only
@post_only
def order_variants(request: HttpRequest, id: str) -> HttpResponse:
    product = products.get(id)
    group = variants_in(product.group)
    form = PlacesForm(group, _shown(request, group), data=request.POST)
    if form.is_stale:
        problem = "The variants changed after you opened this page. Give the order again."
        return _variants_page(request, product, 409, problem=problem)
    if not form.is_valid():
        return _variants_page(request, product, 400, places=form)
    operations.order_variants(form.in_order())
    messages.success(request, "Saved the order.")
    return redirect("product-variants", id)


def _shown(request: HttpRequest, group: list[Product]) -> "paginator.Page[Product]":
    return paginator.Paginator(group, queries.MAX_CHOICES).get_page(request.GET.get("page"))


def _variants_page(
    request: HttpRequest, product: Product, status: int = 200, **sent: Any
) -> HttpResponse:
    group = variants_in(product.group)
    page = _shown(request, group)
    context = {
        "title": "Variants",
        "crumbs": crumbs_to(product),
        "product": product,
        "name": title_of([product, *group]),
        "page": page,
        "places": PlacesForm(group, page),
        "form": VariantForm(product),
    }
    return render(request, "product/variants.html", context | sent, status=status)
