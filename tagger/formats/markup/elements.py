"""What we know of the elements of TEI, HTML and their kin. Any other one separates words."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Only these may begin or end inside a word, as in <hi>W</hi>hen.
FORMATTING = _names(
    "hi emph em strong b i u span font small big tt mark sub ins del g c wbr supplied unclear"
    " damage add subst choice sic corr orig reg abbr expan ex am app lem rdg rdgGrp ruby rb rt rp"
)
TOKENS = _names("w pc")
# These lie inside a sentence. So does any element whose name ends in Name.
PHRASES = (
    FORMATTING
    | TOKENS
    | _names(
        "a br cb lb pb milestone anchor img gap fw ref ptr sup q said name rs term foreign"
        " date time num measure mentioned soCalled gloss cite code phr cl mw chunk"
    )
)
NOTES = _names("note footnote fn")
# These hold running text, and no sentence crosses their edges.
PROSE = NOTES | _names(
    "p s ab head h1 h2 h3 h4 h5 h6 item li dt dd cell td th speaker caption figcaption"
)
BLOCKS = PROSE | _names(
    "text body front back div div1 div2 div3 div4 div5 div6 div7 section article aside blockquote"
    " lg sp list ul ol table row tr hr"
)
# The text of these is not the work's: it is about the file, or deleted, or the page's furniture.
SKIPPED = _names("teiHeader facsimile standOff script style template fw del surplus am rt rp")
SKIPPED_INSIDE = {("html", "head"), ("gap", "desc")}  # By parent.
# Of the children of these, one is read: the first of the editor's readings, or else the first.
ALTERNATIVES = _names("choice app rdgGrp")
EDITORS_READINGS = _names("corr reg expan ex lem")


def is_phrase(name: str) -> bool:
    return name in PHRASES or name.endswith("Name")
