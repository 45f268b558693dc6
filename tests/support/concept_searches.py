"""Searches for concepts, which the browser, the API and the list of retired ones must agree on."""

NAMES = [
    *("कल", "काल", "ガス", "カス", "Straße", "Œuvre", "Łódź", "Işık", "Λόγος", "שָׁלוֹם"),
    *(
        "كتاب",
        "Children’s books",
        "Co\u00adoperation",
        "ＤＮＡ",
        "Wi-Fi",
        "光学",
        "学光",
        "ไม้",
        "ไม่",
    ),
]
# Each query, with the one name that it finds.
FOUND = {
    "कल": "कल",
    "काल": "काल",
    "ガス": "ガス",
    "カス": "カス",
    "ｶﾞｽ": "ガス",
    "STRASSE": "Straße",
    "oeuvre": "Œuvre",
    "lodz": "Łódź",
    "isik": "Işık",
    "ΛΟΓΟΣ": "Λόγος",
    "שלום": "שָׁלוֹם",
    "کِتاب": "كتاب",
    "books children's": "Children’s books",
    "cooperation": "Co\u00adoperation",
    "dna": "ＤＮＡ",
    "wi fi": "Wi-Fi",
    "光学": "光学",
    "ไม้": "ไม้",
}
