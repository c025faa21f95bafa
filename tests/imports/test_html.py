import pytest

from obsidian_bridge.imports.formats import read_document

SENTENCE = "The first firing is slow, because water that is bound in the clay has to leave it."
TO_DO = '<ul class="to-do-list"><li><div class="checkbox checkbox-{}"></div> <span>{}</span></li></ul>'
STREAMED = """<main><p>A</p><!--$?--><template id="B:0"></template><p>Loading</p><!--/$--><p>End</p></main>
    <div hidden id="S:0"><p>The essay</p></div>"""
DRAWN = '<span class="katex"><span class="katex-html" aria-hidden="true">106</span></span>'
SAVED = """<link rel=canonical href="https://example.com/w/Kiln">
    <p><a href="/w/Clay">Clay</a> <img src="kiln_files/a.png">"""


def markdown(html, **options):
    return read_document("page.html", html.encode(), **options).text


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>One\n  <b>two</b>\nthree</p>", "One **two** three"),
        ("<p># of shelves</p><p>&gt; 900</p><p>1986. Good</p>", "\\# of shelves\n\n\\> 900\n\n1986\\. Good"),
        ("<p><b>a</b> - b</p><h2>1. Load</h2>", "**a** - b\n\n## 1. Load"),
        ("<p>[[x]] &lt;script&gt; #tag &amp;lt;</p>", r"\[\[x]] \<script> \#tag \&lt;"),
        ('<pre><code class="language-md">```\n# a\n```</code></pre>', "````md\n```\n# a\n```\n````"),
        ("<p><strike>40</strike> 50 for 10<sup>3</sup></p>", "~~40~~ 50 for 10<sup>3</sup>"),
        ('<ol start="4"><li>Fire</li></ol>', "4. Fire"),
        ('<a href="javascript:go()">Go</a> <img src="a b.png" alt="x]">', "Go ![x](a%20b.png)"),
        ("<details><summary>Why</summary>Because</details>", "Why\n\nBecause"),
        ('<h3><button aria-expanded="false">Why?</button></h3><button>Copy</button>', "### Why?"),
        ('<math alttext="x^2"><msup><mi>x</mi><mn>2</mn></msup></math>', "$x^2$"),
        ("<math><mi>x</mi><mo>=</mo><mfrac><mn>1</mn> <mn>2</mn></mfrac></math>", r"$x = \frac{1}{2}$"),
        ("<math><msqrt><msup><mn>10</mn><mn>3</mn></msup></msqrt><mo>$</mo></math>", r"$\sqrt{{10}^{3}} \$$"),
        ("<li><input type=checkbox checked> Load<li><input type=checkbox> Fire", "- ☑ Load\n- ☐ Fire"),
        ("<html><body><p>In</p></body></html><p>After</p>", "In\n\nAfter"),
        ("<table><tr><td><h1>Kiln</h1><p>Text</p></td><td>Side</td></tr></table>", "# Kiln\n\nText\n\nSide"),
        ("<ol type=a start=2><li>Load<li>Fire</ol>", "- b. Load\n- c. Fire"),
        ("<ol><li>Load<li value=5>Fire</ol>", "1. Load\n- 5. Fire"),
        ("<ol reversed><li>Load<li>Fire</ol>", "2. Load\n- 1. Fire"),
        ('450<span style="vertical-align: super">2</span>', "450<sup>2</sup>"),
        ("<style>p .c3{text-decoration:line-through}</style><p><span class=c3>40</span>50", "~~40~~50"),
        ('<span style="display:none">0007</span>450', "450"),
        (TO_DO.format("on", "Load") + TO_DO.format("off", "Fire"), "- ☑ Load\n\n- ☐ Fire"),
        ("<p><span role=checkbox aria-checked=true></span>Load", "☑ Load"),
        ('<pre><span class="linenos">1</span>10.0.0.5\n</pre>', "```\n10.0.0.5\n```"),
        ('<pre><span style="user-select:none">1</span>10.0.0.5</pre>', "```\n10.0.0.5\n```"),
        ("<table><tr><td class=gutter><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"),
        ("<table><tr><td class=blob-num>1<td class=blob-code>  a</table>", "```\n  a\n```"),
        (
            "<table><tr><th>Low<th>High<tr><td><td><pre>a | b\n`c`</pre><tr><td><kbd>|</kbd><td>2</table>",
            "| Low | High |\n| --- | --- |\n|  | `a \\| b`<br>`` `c` `` |\n| `\\|` | 2 |",
        ),
        ("<code class=language-sh><pre>ls\npwd</pre></code>", "```sh\nls\npwd\n```"),
        ('<pre><span aria-hidden="true">1</span>10.0.0.5</pre>', "```\n10.0.0.5\n```"),
        ("<li class=checked>Load<li class=unchecked>Fire", "- ☑ Load\n- ☐ Fire"),
        ("<pre><div>1</div><div>2<br>3</div></pre>", "```\n1\n2\n3\n```"),
        ("<div role=tabpanel>Mac</div><div role=tabpanel hidden>Linux</div><p hidden>Oops", "Mac\n\nLinux"),
        (STREAMED, "A\n\nThe essay\n\nEnd"),
        ("<div><template shadowrootmode=open><p>Inside</p></template></div>", "Inside"),
        ('<p>So <script type="math/tex">x^2</script>', "So $x^2$"),
        (f'<p>So <span data-notion-inline-equation="10^6">{DRAWN}</span>', "So $10^6$"),
        ('<p><span class=MathJax>106</span><script type="math/tex">10^6</script>', "$10^6$"),
        (r'<p><span class="math inline">\(a_1 * b\)</span>', "$a_1 * b$"),
        (
            '<span class=mwe-math-element><span style="display:none"><math alttext=x></math></span><img>',
            "$x$",
        ),
        ("<pre><span>1</span>10.0.0.5\n<span>2</span>  up</pre>", "```\n10.0.0.5\n  up\n```"),
        ("<pre><span>1</span> fig\n<span>2</span> pear</pre>", "```\n1 fig\n2 pear\n```"),
        ("<pre><code>80</code><code>20</code></pre>", "```\n80\n20\n```"),
        ('<pre><span style="display:block">80</span><span>20</span></pre>', "```\n80\n20\n```"),
        ("<pre>80</pre><ul class=pre-numbering><li>1</ul>", "```\n80\n```"),
        ("<div class=line><span class=lineno>1</span>10.0.0.5</div>", "10.0.0.5"),
        (
            "<table><tr><td class=gutter>1 2<td class=code><p class=line>8<p class=line>9</table>",
            "```\n8\n9\n```",
        ),
        ('10<span style="position:relative;top:-4pt">6</span>', "10<sup>6</sup>"),
        ("10<span class=superscript>6</span> <span class=sub>Menu</span>", "10<sup>6</sup> Menu"),
        ('450<a href="#note">2</a>, see <a href="#part">3</a>', "450<sup>2</sup>, see 3"),
        ('<p style="display:flex"><span>$</span><span>12</span><span>34</span>', "$12 34"),
        (
            "<style>.t{display:inline-block;margin:0 .5em}</style><a class=t>20</a><a class=t>15</a>",
            "20  15",
        ),
        ("<button role=tab>10</button><button class=tablinks>11</button>", "10 11"),
        (
            "<p>Fire</p><aside>At most 30</aside><footer class=footnotes>Dry</footer>",
            "Fire\n\nAt most 30\n\nDry",
        ),
        ("<div class=katex><p>Prose</p></div><span class=katex>x^2</span>", "Prose\n\nx^2"),
        ('见图<a href="#figure">3</a>', "见图3"),
        (SAVED, "[Clay](https://example.com/w/Clay) ![](kiln_files/a.png)"),
        ("<p>" + "<font>a " * 600 + "end", "a " * 600 + "end"),
    ],
    ids=lambda value: value[:20],
)
def test_markdown_shows_what_the_browser_did(html, expected):
    document = read_document("page.html", html.encode())
    assert (document.text, document.remarks) == (expected, ())


def test_text_that_is_left_out_and_numbers_that_may_be_glued_are_named():
    page = f"<main><p>{SENTENCE}</p></main><div><p>{SENTENCE.replace('clay', 'glaze')}</p></div>"
    assert "50% of its words, as glaze" in read_document("a.html", page.encode()).remarks[0]
    price = b'<p><span class="whole">19</span><span class="cents">99</span>'
    assert "which the page has: 1999." in read_document("a.html", price).remarks[0]


def test_a_formula_without_its_source_is_marked_and_named():
    document = read_document("a.html", f"<p>Add {DRAWN} or <mjx-container class=MathJax><svg>".encode())
    assert (
        document.text == "Add \ufffd or \ufffd"
        and "only drawn, without their source (2)" in document.remarks[0]
    )


def test_a_table_in_a_cell_leaves_the_columns_in_place():
    table = "<table><tr><th>A<th>B<tr><td><td><table><tr><td>5<td>6<tr><td>7<td>8</table></table>"
    assert markdown(table).splitlines()[-1].split() == ["|", "|", "5", "/", "6", ";", "7", "/", "8", "|"]


def test_every_value_stays_under_its_heading():
    table = """<table><caption>Cones</caption><colgroup><col></colgroup>
        <tr><th>Clay<th colspan=2>Firing<tr><td rowspan=2>Stone<td>6<td>1222<tr><td>10<td>a|b</table>"""
    assert markdown(table).splitlines() == [
        *("Cones", ""),
        "| Clay | Firing |  |",
        "| --- | --- | --- |",
        "| Stone | 6 | 1222 |",
        r"| Stone | 10 | a\|b |",
    ]


@pytest.mark.parametrize("wrapper", ["main", "article", "div"])
def test_a_downloaded_page_gives_its_main_text(wrapper):
    menu = "".join(f'<li><a href="/{n}">Shop {n}</a></li>' for n in range(9))
    page = f"""<html><head><title>Kiln | Shop</title><script>track()</script></head><body>
        <div class="menu"><ul>{menu}</ul></div><{wrapper}><h1>Kiln</h1>{f"<p>{SENTENCE}</p>" * 5}
        <p><a href="../cones">Cones</a></p></{wrapper}><footer>All rights reserved</footer></body></html>"""
    text = markdown(page, url="https://example.com/a/b/kiln")
    assert text.split("\n\n") == ["# Kiln", *[SENTENCE] * 5, "[Cones](https://example.com/a/cones)"]


@pytest.mark.parametrize(
    ("declared", "saved", "text"),
    [
        ("gb2312", "gbk", "朱镕基路的机房明天下午停电两个小时"),
        ("big5", "cp950", "機房停電"),
        ("shift_jis", "cp932", "会議の記録"),
        ("iso-8859-1", "cp1252", "We said that it’s “fine” – and paid €5 at the café."),
        ("gbk", "utf-8", "机房停电"),
        ("utf-8", "utf-16", "机房停电"),
    ],
)
def test_a_declared_encoding_may_be_narrower_than_the_real_one_or_wrong(declared, saved, text):
    assert read_document("a.htm", f'<meta charset="{declared}"><p>{text}</p>'.encode(saved)).text == text


def test_a_page_that_only_scripts_fill_is_refused(refusal):
    page = '<div id="app"></div><noscript>Enable JavaScript</noscript><script>run()</script>'
    assert refusal(markdown, page).code == "empty-source"


def test_too_much_markup_is_refused_before_it_is_parsed(refusal):
    assert "1,000,000 tags" in refusal(markdown, "<br>" * 1_000_001).message
