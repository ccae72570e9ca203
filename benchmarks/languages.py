"""The home scenes by their names in other languages. The translations are model-written."""

SCENES = {
    "kitchen": ("Küche", "cocina", "रसोई"),
    "wet_bar": ("Hausbar", "bar de casa", "घर का बार"),
    "living_room": ("Wohnzimmer", "sala de estar", "बैठक"),
    "dining_room": ("Esszimmer", "comedor", "भोजन कक्ष"),
    "bedroom": ("Schlafzimmer", "dormitorio", "शयनकक्ष"),
    "closet": ("Kleiderschrank", "armario", "अलमारी"),
    "playroom": ("Spielzimmer", "sala de juegos", "खेल का कमरा"),
    "home_theater": ("Heimkino", "cine en casa", "होम थिएटर"),
    "home_office": ("Arbeitszimmer", "despacho", "घर का दफ़्तर"),
    "laundry_room": ("Waschküche", "lavandería", "कपड़े धोने का कमरा"),
    "bathroom": ("Badezimmer", "baño", "स्नानघर"),
    "garage": ("Autogarage", "garaje", "गैराज"),
    "staircase": ("Treppe", "escalera", "सीढ़ियाँ"),
    "balcony": ("Balkon", "balcón", "बालकनी"),
}
LANGUAGES = ("German", "Spanish", "Hindi")


def names_in(language):
    """Each scene's id → its name."""
    return {scene: names[LANGUAGES.index(language)] for scene, names in SCENES.items()}
