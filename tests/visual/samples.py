"""Names full of other languages' syntax, and a way to read pictures."""

from xml.etree import ElementTree

# A name that a label could lose the end of.
APPROVED = "main_cases_of_the_first_half_year_approved"
HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "</svg></script><script>alert(2)//",
    '"]; n0 -> n1 [label="\\N &amp;',
    "'); DROP TABLE cases; -- $search",
    "=1+1 {{ 7 * 7 }} {{sort}}",
]
# The cases that lack the last name are faster, which makes a finding.
HOSTILE_CASES = [
    [(name, step * 10, step * 10 + 1 + case % 5) for step, name in enumerate(names)]
    for case, names in enumerate([HOSTILE, HOSTILE[:-1]] * 12)
]


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def texts(svg):
    return [element.text for element in elements(svg, "text")]
