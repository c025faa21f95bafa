import io
import zipfile

import pytest

from obsidian_bridge.imports.formats import read_document
from obsidian_bridge.imports.numerals import numeral

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
LEVELS = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
NUMBERING = f"""<w:abstractNum w:abstractNumId="0">{
    "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/>'
        f'<w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (style, text) in enumerate(LEVELS)
    )
}</w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="0"/>
<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"""
STYLES = """<w:style w:type="paragraph" w:styleId="Heading2"><w:name w:val="heading 2"/>
<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
<w:style w:type="character" w:styleId="Up"><w:name w:val="Up"/>
<w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>"""


def read(body, header=""):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for part, root, markup in (
            ("document", "document", f"<w:body>{body}</w:body>"),
            ("numbering", "numbering", NUMBERING),
            ("styles", "styles", STYLES),
            ("header1", "hdr", header),
        ):
            archive.writestr(f"word/{part}.xml", f"<w:{root} {SPACES}>{markup}</w:{root}>")
    return read_document("a.docx", file.getvalue())


def r(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def p(*content, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{''.join(content)}</w:p>"


def item(text, level=0, of=1):
    return p(r(text), look=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{of}"/></w:numPr>')


def m(tag, text):
    return f"<m:{tag}><m:r><m:t>{text}</m:t></m:r></m:{tag}>"


CASES = {
    "goes on": (item("A") + item("B") + p(r("Aside")) + item("C"), "1. A\n2. B\n\nAside\n\n3. C"),
    "restarts": (item("A") + item("B") + item("C", of=2), "1. A\n2. B\n- 1. C"),
    "levels": (
        item("A") + item("B", 1) + item("C", 2) + item("D") + item("E", 1),
        "1. A\n   - 1.1 B\n     - (a) C\n2. D\n   - 2.1 E",
    ),
    "headings": (p(r("A"), look='<w:pStyle w:val="Heading2"/>') * 2, "## 1. A\n\n## 2. A"),
    "raised by a style": (p(r("10"), r("6", '<w:rStyle w:val="Up"/>')), "10<sup>6</sup>"),
    "raised by hand": (p(r("10"), r("6", '<w:position w:val="8"/>')), "10<sup>6</sup>"),
    "struck twice": (p(r("40", "<w:dstrike/>"), r("50")), "~~40~~50"),
    "hidden": (p(r("4"), r("99", "<w:vanish/>"), r("5")), "45"),
    "symbol font": (p(r("5"), r("m", '<w:rFonts w:ascii="Symbol"/>'), r("g")), "5μg"),
    "field": (p(r("Table "), f'<w:fldSimple w:instr="SEQ">{r("3")}</w:fldSimple>'), "Table 3"),
    "page break": (p(r("1"), '<w:r><w:br w:type="page"/></w:r>', r("2")), "1  \n2"),
    "formula": (p(f"<m:oMath><m:f>{m('num', 1)}{m('den', 2)}</m:f></m:oMath>"), r"$\frac{1}{2}$"),
    "late row": (
        f"<w:tbl><w:tr><w:tc>{p(r('A'))}</w:tc><w:tc>{p(r('B'))}</w:tc></w:tr>"
        f'<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr><w:tc>{p(r("2"))}</w:tc></w:tr></w:tbl>',
        "| A | B |\n| --- | --- |\n|  | 2 |",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_page_says_what_word_shows(case):
    body, expected = CASES[case]
    document = read(body)
    assert (document.text, document.remarks) == (expected, ())


def test_a_page_header_is_kept_without_its_page_number():
    assert read(p(r("Text")), p(r("Draft")) + p(r("Page 1 of 2"))).text.endswith("margins: Draft")


def test_what_the_converter_drops_is_named():
    document = read(p(r("The kiln holds"), f"<w:novel>{r(' 40')}</w:novel>"))
    assert "numbers that are missing from the page: 40." in document.remarks[0]


def test_numerals():
    assert [numeral(n, "chineseCounting") for n in (1, 10, 12, 21, 105)] == [
        "一",
        "十",
        "十二",
        "二十一",
        "一百零五",
    ]
    assert [numeral(28, style) for style in ("upperRoman", "lowerLetter", "lowerAlpha")] == [
        "XXVIII",
        "bb",
        "ab",
    ]
