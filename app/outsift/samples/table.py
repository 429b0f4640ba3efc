"""A made-up catalogue of kitchen appliances, into which a few other products have strayed."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

TITLE = "Kitchen appliances"
NAME = f"{TITLE} (made-up sample)"
MEANING = "The same type of product, such as two kettles, whatever the brand, size, colour or price."
GUIDELINES = (
    "This made-up catalogue should hold only kitchen appliances, but a few other products have strayed into it. "
    "Two simulated annotators answer the same questions as you, and the majority decides."
)
HEADER = ("id", "name", "price", "description")

_BRANDS = ("Aldermoor", "Brisca", "Corvane", "Dunhollow", "Elmira & Finch", "Norrby", "Quillon", "Tessaro")
_COLOURS = ("black", "white", "cream", "steel", "red", "sage green", "slate grey")


@dataclass(frozen=True)
class Product:
    kind: str
    rows: int
    belongs: bool
    price: int
    variants: tuple[str, ...]
    features: tuple[str, ...]


PRODUCTS = (
    Product(
        "kettle", 22, True, 35,
        ("1.7 L cordless", "1.5 L rapid-boil", "1 L compact", "1.7 L glass"),
        ("Boils a cup of water in 45 seconds.", "Washable limescale filter in the spout.", "Clear water gauge.",
         "Switches off when the water boils.", "Keeps water hot for tea."),
    ),
    Product(
        "toaster", 18, True, 45,
        ("2-slice", "4-slice", "2-slice long-slot", "4-slice wide-slot"),
        ("Seven browning levels for toast.", "Slide-out crumb tray.", "Defrosts frozen bread.",
         "Slots fit thick bread and bagels.", "High lift for small slices of toast."),
    ),
    Product(
        "blender", 14, True, 70,
        ("800 W jug", "1200 W smoothie", "600 W personal", "1000 W soup"),
        ("Six blades crush ice and fruit.", "Blends smoothies and soups.", "Five speeds and a pulse button.",
         "The jug and blades are dishwasher safe.", "Blends frozen fruit in seconds."),
    ),
    Product(
        "hair dryer", 2, False, 40,
        ("2000 W ionic", "folding travel", "salon"),
        ("Dries hair without frizz.", "Diffuser for curls.", "A cool shot sets your style.", "Gentle on fine hair."),
    ),
    Product(
        "garden hose", 2, False, 25,
        ("15 m", "30 m expanding", "20 m kink-free"),
        ("Reaches every flower bed.", "Fits any outdoor tap.", "Spray gun for lawns.", "Survives frost and sun."),
    ),
    Product(
        "desk lamp", 2, False, 30,
        ("LED", "clip-on"),
        ("Dimmable light for reading.", "The arm bends and swivels.", "Bulb included.", "Suits a study or an office."),
    ),
)  # fmt: skip


def rows() -> list[tuple[str, ...]]:
    draw = random.Random(0)
    products = [product for product in PRODUCTS for _ in range(product.rows)]
    draw.shuffle(products)
    return [
        (
            str(number),
            f"{draw.choice(_BRANDS)} {draw.choice(product.variants)} {product.kind}, {draw.choice(_COLOURS)}",
            f"{round(product.price * draw.uniform(0.6, 1.6))}.99",
            " ".join(draw.sample(product.features, 3)),
        )
        for number, product in enumerate(products, 1001)
    ]


def product_of(cells: Sequence[str]) -> Product:
    """What a row of the sample truly is."""
    return next(product for product in PRODUCTS if product.kind in cells[HEADER.index("name")])
