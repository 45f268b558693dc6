"""Model-written samples, and seeded records made from them."""

import json
import random

import pymupdf

# A real, small encoder keeps the suite quick.
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PASSWORD = "correct horse"

TAXONOMY = b"""id\tparent\tlabel
science\t\tScience
astronomy\tscience\tAstronomy
botany\tscience\tBotany
arts\t\tArts
music\tarts\tMusic
painting\tarts\tPainting
acoustics\tscience\tAcoustics
acoustics\tmusic\tAcoustics
local\t\tLocal collections
shelf-a\tlocal\tCollection A
shelf-b\tlocal\tCollection B
"""

WORDS = {
    "astronomy": "telescope galaxy planet orbit comet nebula star eclipse moon observatory",
    "botany": "leaf root flower pollen seed fern moss petal orchid photosynthesis",
    "music": "violin melody symphony chord orchestra piano sonata choir tempo opera",
    "painting": "canvas brush portrait fresco pigment easel watercolour palette gallery varnish",
    # Their names say nothing, so only reviews can teach these two.
    "shelf-a": "harbour anchor sailor ferry lighthouse cargo dock tide hull mast",
    "shelf-b": "bread oven flour yeast pastry dough crust bakery butter loaf",
}
STARS = "Astronomers used a new telescope to follow a comet, and measured the orbits of planets."
SHIPS = "The ferry left the harbour on the tide, past the lighthouse and the cargo dock."


def records(count, seed=0):
    chance, concepts = random.Random(seed), list(WORDS)
    made = []
    for number in range(count):
        concept = concepts[number % len(concepts)]
        words = chance.choices(WORDS[concept].split(), k=10)
        text = f"Notes on {', '.join(words[:5])}, with remarks about {' and '.join(words[5:])}."
        made.append({"id": f"r{seed}-{number}", "text": text, "labels": [concept]})
    return made


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def pdf(*pages, title=None, **save_options):
    """A page of None is a picture without text."""
    document = pymupdf.open()
    for text in pages:
        page = document.new_page()
        if text is None:
            picture = pymupdf.Pixmap(pymupdf.csGRAY, pymupdf.IRect(0, 0, 8, 8))
            page.insert_image(page.rect, pixmap=picture)
        else:
            page.insert_textbox((72, 120, 520, 760), text, fontsize=11)
    if title:
        document[0].insert_text((72, 90), title, fontsize=20)
    return document.tobytes(**save_options)


def locked_pdf():
    return pdf(STARS, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
