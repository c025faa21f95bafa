"""PDF and Word."""

import io
import sys
import zipfile

import pytest
from pypdf import PdfWriter

from obsidian_bridge.imports.formats import read_document
from tests.imports.pdf_files import pdf_of

WRAPPED = "before the surface closes, and a fast climb would crack the thicker pieces on the lower shelf."
CHINESE = "因为黏土中残留的水分需要在表面封闭之前排出，否则下层较厚的器物会开裂，整批作品都要重新制作"
PICTURE = b"q 200 0 0 200 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q "
PARAGRAPH = "This page has words of its own, and enough of them to be read."


def words(text):
    return b"BT /F 9 Tf 10 100 Td (%b) Tj ET " % text.encode()


def saved(writer):
    writer.write(file := io.BytesIO())
    return file.getvalue()


def encrypted(data, password):
    writer = PdfWriter(clone_from=io.BytesIO(data))
    writer.encrypt(password, "owner", algorithm="AES-256")
    return saved(writer)


def test_a_pdf_gives_whole_sentences_and_keeps_its_original(wiki, vault, save, sample, imported):
    wiki.ingest(save("Kiln.PDF", sample("kiln.pdf")))
    text = imported("sources/kiln.md")
    assert WRAPPED in text and CHINESE in text
    assert "## Page 2" in text and "\\# of shelves" in text
    assert text.endswith("Original: [[_attachments/kiln.pdf|Kiln.pdf]]")
    assert (vault / "_attachments/kiln.pdf").read_bytes() == sample("kiln.pdf")


@pytest.mark.parametrize(
    "page", [PICTURE, PICTURE + words("Scanned with PhoneScan"), words("\1\2\3\4 \5\6\7\16" * 9)]
)
def test_a_pdf_without_readable_text_says_so(refusal, page):
    error = refusal(read_document, "scan.pdf", pdf_of(page, page))
    assert error.code == "scanned-pdf" and "scanned" in error.message and "OCR" in error.hint


def test_scanned_pages_among_others_are_named():
    document = read_document("mixed.pdf", pdf_of(words(PARAGRAPH), PICTURE, b""))
    assert PARAGRAPH in document.text
    assert "on page 2, which may be scanned" in document.remarks[0]


def test_what_was_filled_into_a_form_is_read():
    form = [b"<</FT/Tx/T(Name)/V(Mei Lin)>>", b"<</FT/Btn/T(Paid)/V/Off>>"]
    assert read_document("form.pdf", pdf_of(words("Name:"), fields=form)).text.endswith("- Name: Mei Lin")


def test_an_encrypted_pdf_says_so_unless_it_opens_without_a_password(refusal, sample):
    assert refusal(read_document, "a.pdf", encrypted(sample("kiln.pdf"), "open")).code == "encrypted-pdf"
    assert WRAPPED in read_document("a.pdf", encrypted(sample("kiln.pdf"), "")).text


def test_word_keeps_its_structure_images_and_original(wiki, vault, save, sample, imported):
    file = save("kiln.docx", sample("kiln.docx"))
    assert wiki.ingest(file).pages[0].title == "Kiln manual"
    text = imported("sources/kiln.md")
    for part in (
        "# Kiln manual\n\n## Firing\n\nThe first firing is **slow**",
        "Hold for twelve minutes.[^comment-0]",  # `nine` was a tracked deletion
        "lower shelf.[^footnote-2]",
        "[^footnote-2]: Measured in March.",
        "[^comment-0]: Check the timer.",
        "1. Load\n   - Heavy first\n2. Fire",
        "| Stoneware | 6 | 1222 |\n| Stoneware | 10 | 1285",
        "![](../_attachments/kiln.png)",
        "Wear gloves.",
        CHINESE,
    ):
        assert part in text
    assert (vault / "_attachments/kiln.png").read_bytes().startswith(b"\x89PNG")
    assert (vault / "_attachments/kiln.docx").read_bytes() == sample("kiln.docx")
    assert not wiki.ingest(file).changed
    assert wiki.lint().to_json()["issues"] == []


def test_what_word_has_and_the_page_lacks_is_named(sample):
    chart = b'<w:p><c:chart xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"/></w:p>'
    with (
        zipfile.ZipFile(io.BytesIO(sample("kiln.docx"))) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<w:body>", b"<w:body>" + chart))
    assert "has charts" in read_document("kiln.docx", file.getvalue()).remarks[0]


@pytest.mark.parametrize(
    ("name", "library"), [("kiln.pdf", "pdfminer.pdfdocument"), ("kiln.docx", "mammoth")]
)
def test_a_damaged_file_and_a_missing_extra_are_told_apart(refusal, sample, monkeypatch, name, library):
    assert refusal(read_document, name, sample(name)[:3000]).code == "bad-file"
    monkeypatch.delitem(sys.modules, "obsidian_bridge.imports.pdf", raising=False)
    monkeypatch.setitem(sys.modules, library, None)
    assert 'pip install ".[documents]"' in refusal(read_document, name, sample(name)).hint
