"""Small PDFs, written out by the tests."""


def pdf_of(*pages, fields=()):
    """A PDF whose pages have these drawing commands."""
    font = b"/Resources<</Font<<%b>>>>" % b"".join(
        b"/%c<</Type/Font/Subtype/Type1/BaseFont/%b>>" % pair
        for pair in zip(b"FSZ", (b"Helvetica", b"Symbol", b"ZapfDingbats"), strict=True)
    )
    kids = b" ".join(b"%d 0 R" % (3 + 2 * n) for n in range(len(pages)))
    form = b" ".join(b"%d 0 R" % (3 + 2 * len(pages) + n) for n in range(len(fields)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[%b]>>>>" % form,
        b"<</Type/Pages/Kids[%b]/Count 9>>" % kids,
    ]
    for page in pages:
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]%b/Contents %d 0 R>>" % (font, len(objects) + 2),
            b"<</Length %d>>stream\n%b\nendstream" % (len(page), page),
        ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate([*objects, *fields], 1))
    return b"%%PDF-1.4\n%btrailer\n<</Root 1 0 R>>\nstartxref\n0\n%%%%EOF" % body
