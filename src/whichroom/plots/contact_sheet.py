"""An HTML page of flagged photos, with the thumbnails inside it."""

import base64
import io
import os
from html import escape

from whichroom.errors import PictureError
from whichroom.learning.clean import Cleaning, Finding
from whichroom.sources.photos.decoding import read_photo
from whichroom.storage import replacing

THUMBNAIL = 200
HEAD = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Photos to review</title>'
STYLE = """
body { font: 14px system-ui, sans-serif; margin: 2em; color: #1c2430 }
section { display: grid; grid-template-columns: repeat(auto-fill, 200px); gap: 18px }
figure { margin: 0; overflow-wrap: anywhere } small { color: #5b6675 }
.picture { width: 200px; height: 160px; object-fit: contain; background: #eef1f4; display: block }
"""


def write_contact_sheet(cleaning: Cleaning, path: str | os.PathLike[str]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="replace") as page:
        page.write(f"{HEAD}<style>{STYLE}</style>")
        page.write(f"<h1>{len(cleaning.findings)} of {cleaning.photos} photos to review</h1>")
        for kind in dict.fromkeys(finding.kind for finding in cleaning.findings):
            findings = [finding for finding in cleaning.findings if finding.kind == kind]
            page.write(f"<h2>{kind.capitalize()} ({len(findings)})</h2><section>")
            page.writelines(map(_figure, findings))
            page.write("</section>")


def _figure(finding: Finding) -> str:
    caption = (
        f"<b>{escape(finding.label)}</b>: {escape(finding.reason)}<br><small>{escape(finding.source)}</small>"
    )
    return f"<figure>{_thumbnail(finding.source)}<figcaption>{caption}</figcaption></figure>"


def _thumbnail(source: str) -> str:
    try:
        image = read_photo(source, side=THUMBNAIL).image
    except PictureError:
        return '<div class="picture"></div>'
    image.thumbnail((THUMBNAIL, THUMBNAIL))
    image.save(file := io.BytesIO(), "JPEG")
    encoded = base64.b64encode(file.getvalue()).decode()
    return f'<img class="picture" alt="" src="data:image/jpeg;base64,{encoded}">'
