"""Formulas as TeX. They hold their meaning in their layout: as bare text, a half would read as 12."""

from __future__ import annotations

import re
from collections import defaultdict
from string import Template

from bs4.element import PageElement, Tag
from lxml.etree import QName
from lxml.etree import _Element as Element

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

# MathML: the elements with a fixed number of children, and those with any number.
_FORMS = {
    "mfrac": r"\frac{$a}{$b}",
    "mroot": r"\sqrt[$b]{$a}",
    **dict.fromkeys(("msup", "mover"), "{$a}^{$b}"),
    **dict.fromkeys(("msub", "munder"), "{$a}_{$b}"),
    **dict.fromkeys(("msubsup", "munderover"), "{$a}_{$b}^{$c}"),
}
_GROUPS = {
    "msqrt": (r"\sqrt{", " ", "}"),
    "mtext": (r"\text{", " ", "}"),
    "mfenced": ("(", ", ", ")"),
    "mtable": (r"\begin{matrix}", r" \\ ", r"\end{matrix}"),
    "mtr": ("", " & ", ""),
}
# Word's elements, by the names of their children and of their settings.
_WORD_FORMS = {
    "f": r"\frac{$num}{$den}",
    "f noBar": r"{$num \atop $den}",
    "rad": r"\sqrt[$deg]{$e}",
    "sSup": "{$e}^{$sup}",
    "sSub": "{$e}_{$sub}",
    "sSubSup": "{$e}_{$sub}^{$sup}",
    "sPre": "{}_{$sub}^{$sup}{$e}",
    "nary": "${chr}_{$sub}^{$sup} $e",
    "limLow": "{$e}_{$lim}",
    "limUpp": "{$e}^{$lim}",
    "bar": r"\overline{$e}",
    "acc": r"\overset{$chr}{$e}",
    "d": "$begChr$e$endChr",
    "m": r"\begin{matrix}$mr\end{matrix}",
    "eqArr": r"\begin{matrix}$e\end{matrix}",
    "mr": "$e",
}
_WORD_SEPARATORS = {"m": r" \\ ", "eqArr": r" \\ ", "mr": " & "}


def formula_of(math: Tag) -> str:
    """From MathML, which may carry the TeX that it was made of."""
    source = math.find("annotation", encoding="application/x-tex")
    return source.get_text() if source else str(math.get("alttext") or "") or _mathml_tex(math)


def _mathml_tex(node: PageElement) -> str:
    if not isinstance(node, Tag):
        return _literal(node.get_text().strip())
    parts = [
        _mathml_tex(child) for child in node.children if isinstance(child, Tag) or child.get_text().strip()
    ]
    if node.name in _FORMS:
        return Template(_FORMS[node.name]).substitute(dict(zip("abc", [*parts, "", "", ""], strict=False)))
    opening, between, closing = _GROUPS.get(node.name, ("", " ", ""))
    return "" if node.name.startswith("annotation") else opening + between.join(parts) + closing


def word_tex(node: Element) -> str:
    name = QName(node).localname
    if name == "t":
        return _literal(node.text or "")
    given = {"begChr": "(", "endChr": ")", "sepChr": "|", "chr": "∫" if name == "nary" else r"\wedge"}
    given |= {QName(s).localname: _literal(s.get(f"{M}val", "")) for s in node.iterfind(f"{M}{name}Pr/*")}
    form = _WORD_FORMS.get(f"{name} {given.get('type')}") or _WORD_FORMS.get(name)
    if form is None:
        return (" " if name == "func" else "").join(map(word_tex, node))
    children = defaultdict(list)
    for child in node:
        children[QName(child).localname].append(word_tex(child))
    between = _WORD_SEPARATORS.get(name, given["sepChr"])
    given |= {key: between.join(parts) for key, parts in children.items()}
    return re.sub(r"[_^]\{\}|(?<=\\sqrt)\[\]", "", Template(form).substitute(defaultdict(str, given)))


def _literal(text: str) -> str:
    return re.sub(r"[$%#&{}]", r"\\\g<0>", text.replace("\\", r"\backslash "))
