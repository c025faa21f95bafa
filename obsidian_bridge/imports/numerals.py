"""The number of a list's item, in the styles of Word and HTML."""

from __future__ import annotations

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
}
_COUNTING = ("chineseCounting", "taiwaneseCounting", "japaneseCounting")
_LARGEST = 3999


def numeral(number: int, style: str) -> str:
    """`style` has Word's name for it. One that is not known here gives digits, so the count still holds."""
    if style == "none":
        return ""
    if not 0 < number <= _LARGEST:
        return str(number)
    if style.startswith("upper"):
        return numeral(number, style.replace("upper", "lower")).upper()
    if style == "lowerRoman":
        value, letters = next(pair for pair in _ROMAN if pair[0] <= number)
        return letters + (numeral(number - value, style) if number > value else "")
    if style == "lowerLetter":  # Word goes on with aa, bb
        return chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    if style == "lowerAlpha":  # and a browser with aa, ab
        before, last = divmod(number - 1, 26)
        return (numeral(before, style) if before else "") + chr(ord("a") + last)
    if style == "ordinal":
        ending = "th" if number % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"{number}{ending}"
    if style.startswith(_COUNTING):
        return _chinese(number, "零一二三四五六七八九", "十百千").replace("一十", "十", number < 20)
    if style == "chineseLegalSimplified":
        return _chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟")
    return _SERIES.get(style, "")[number - 1 : number] or str(number).zfill(2 * (style == "decimalZero"))


def _chinese(number: int, digits: str, units: str) -> str:
    places = zip(map(int, reversed(str(number))), ["", *units], strict=False)
    words = "".join(reversed([digits[digit] + unit * bool(digit) for digit, unit in places]))
    return words.replace("零零", "零").rstrip("零")
