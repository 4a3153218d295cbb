"""How a corpus cuts text into tokens, read off its words and which words follow which."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from tagger.runtime.compiled import Array
from tagger.runtime.hashing import tally

# Abbreviations that a small corpus may not show. A corpus that has one as a plain word overrules.
_USUAL_TITLES = (
    "mr", "mrs", "ms", "messrs", "mme", "mlle", "dr", "prof", "rev", "hon", "gen", "col", "maj",
    "capt", "lt", "sgt", "cpl", "adm", "cmdr", "gov", "sen", "sens", "rep", "reps", "pres",
    "supt", "st", "mt", "ft", "vs", "v", "cf", "viz", "e.g", "i.e",
)  # fmt: skip
_USUAL_ABBREVIATIONS = (
    "inc", "corp", "co", "ltd", "bros", "cos", "jr", "sr", "esq", "ph.d", "etc", "al", "approx",
    "ca", "dept", "univ", "assn", "ave", "blvd", "rd", "jan", "feb", "mar", "apr", "jun", "jul",
    "aug", "sep", "sept", "oct", "nov", "dec", "mon", "tue", "tues", "thu", "thurs", "fri", "ala",
    "ariz", "calif", "colo", "conn", "fla", "ga", "kan", "ky", "md", "mich", "minn", "mo", "mont",
    "neb", "nev", "okla", "pa", "tenn", "tex", "va", "vt", "wis", "wyo", "oz", "lb", "lbs", "pp",
    "vol", "vols", "eds", "ibid",
)  # fmt: skip
_USUAL_UNITS = (
    "mm", "cm", "m", "km", "mg", "g", "kg", "ml", "l", "kb", "mb", "gb", "tb", "hz", "khz", "mhz",
    "ghz", "kw", "kwh", "mph", "ft", "lb", "lbs", "oz", "min", "ms", "am", "pm", "a.m", "p.m",
)  # fmt: skip
_NUMBER = re.compile(r"\d[\d.,:]*")
_NUMBER_AND_UNIT = re.compile(r"\d[\d.,:]*([^\W\d]+)")
_SIGNS = "$£€¥%#"

# Thresholds, in uses or as shares of a word's uses. They were set on the English and Hungarian dev
# text, for the F1 of words and sentences.
_MOST_TOKENS = (
    1_000_000  # A larger corpus is scaled down to this, or its slips would pass them all.
)
_COMMON_SHARE = 0.6  # In lower case or opening a sentence.
_STARTER_USES, _STARTER_ODDS = 2, 5  # Capitalised at an opening, against elsewhere.
_LINKER_USES, _LINKER_CLOSING_SHARE = 20, 1 / 25
_DOTTED_SHARE = 1 / 2  # With its stop, against in lower case without.
_PLAIN_USES, _PLAIN_USES_IF_SHORT, _PLAIN_PER_DOTTED = 5, 20, 4  # These overrule the usual list.
_TITLE_USES = 10
_APART_ODDS = 2  # Against joined, for a hyphen, a slash or an apostrophe.
_SHORT_WORD = 3  # The most characters in a clitic, or in the end of a fused word.
_ENCLITIC_USES, _ENCLITIC_SHARE, _ENCLITIC_OPENING_SHARE = 10, 0.7, 1 / 20
_PROCLITIC_USES, _SHORT_ENCLITICS = 3, 3
SHORT_TAIL = 2  # In letters. Longer ones are mostly the ends of compounds.
_TAIL_USES, _TAIL_SHARE = 3, 1 / 6  # "gon na": the pair's share of a tail of two letters,
_PAIR_USES, _PAIR_SHARE = 5, 1 / 50  # or "can not": its share of either word.
_SLIP_SHARE = 1 / 4  # "dont" left whole, against cut.
_UNIT_SHARE = 1 / 10  # After a number.
_ORDINAL_SHARE = 1 / 20  # Of numbers.
_INNER_SHARE = 0.5
_SMALL_START_SHARE, _SPACED_SHARE = 0.03, 0.01  # Of sentences, and of tokens.


@dataclass(frozen=True)
class Conventions:
    """Words are lower-cased here."""

    whole: frozenset[str]  # Tokens with more than letters in them, which the rules might cut.
    splitters: frozenset[str]  # Hyphens, slashes and signs that are tokens even next to a word.
    prefixes: frozenset[str]  # These keep their hyphen all the same: "anti".
    enclitics: frozenset[str]  # "n't"
    proclitics: frozenset[str]  # "l'"
    fused: frozenset[str]  # Two tokens written as one word: "can not".
    units: frozenset[str]  # Cut from a number before them: "pm".
    abbreviations: frozenset[str]  # Without their full stop.
    titles: frozenset[str]  # Abbreviations that do not end a sentence.
    common: frozenset[str]  # Words whose capital marks a sentence's start rather than a name.
    starters: frozenset[str]  # Those that do so even without a full stop before them,
    linkers: frozenset[str]  # unless they follow one of these, which never end a sentence.
    flags: frozenset[str]  # Those of `_flags` that it has.
    # A stop after these is a token, but ends no sentence.
    inner_stops: frozenset[str] = frozenset()
    # Where hyphens mostly join a short word as an enclitic, these are the exceptions: "-ci".
    short_tails: frozenset[str] = frozenset()
    # A word of these makes one token with the word that it touches, as "n't" does in UD.
    contracted: frozenset[str] = frozenset()


class _Usage:
    """A corpus's words, lower-cased, and what stands around them."""

    def __init__(self, words: list[str], first: Array, second: Array, weights: Array) -> None:
        self._first, self._second, self._weights = first, second, weights
        numbers: dict[str, int] = {}
        self._lower = np.array([numbers.setdefault(w.lower(), len(numbers)) for w in [*words, ""]])
        self._numbers, self._names = numbers, np.array(list(numbers), object)
        self._capital = np.array([word[:1].isupper() for word in words] + [False])
        totals = np.bincount(second, weights, len(self._lower))
        self.total, self.small = self._by_word(totals), self._by_word(totals * ~self._capital)
        self.marked = {word: n for word, n in self.total.items() if word and not word.isalpha()}
        self.opening = self.after(self.among({""}))

    def _by_word(self, values: Array) -> Counter[str]:
        present = np.flatnonzero(sums := np.bincount(self._lower, values))
        return Counter(dict(zip(self._names[present], sums[present].tolist(), strict=True)))

    def among(self, words: set[str]) -> Array:
        return np.isin(self._lower, [self._numbers.get(word, -1) for word in words])

    def after(self, chosen: Array, capital: bool = False) -> Counter[str]:
        """How often each word, or each capitalised one, follows one of the chosen."""
        counts = np.bincount(self._second, self._weights * chosen[self._first], len(chosen))
        return self._by_word(counts * self._capital if capital else counts)

    def before(self, chosen: Array) -> Counter[str]:
        weights = self._weights * chosen[self._second]
        return self._by_word(np.bincount(self._first, weights, len(chosen)))

    def pairs(self, chosen: Array) -> Iterator[tuple[str, str, float]]:
        """Pairs that end in a short word and recur, or end in one of the chosen."""
        is_short = np.fromiter(map(len, self._names), np.int64)[self._lower] <= _SHORT_WORD
        kept = ((self._weights > 1) | chosen[self._second]) & is_short[self._second]
        first, second, counts = tally(
            self._lower[self._first[kept]], self._lower[self._second[kept]], self._weights[kept]
        )
        return zip(self._names[first], self._names[second], counts.tolist(), strict=True)

    def matching(self, pattern: str) -> float:
        matches = re.compile(pattern).search
        return sum(count for word, count in self.marked.items() if matches(word))


def learn_conventions(
    words: list[str], first: Array, second: Array, weights: Array, stops: Mapping[str, float]
) -> Conventions:
    """From the pairs of neighbouring words, where `len(words)` is the sentence boundary.

    `stops` counts the words before a full stop that does not end its sentence.
    """
    scale = min(1, _MOST_TOKENS / max(weights.sum(), 1))
    usage = _Usage(words, first, second, weights * scale)
    stops = {word: n * scale for word, n in stops.items() if n * scale >= 1}
    total = usage.total
    closing = usage.before(usage.among({"", ".", "!", "?"}))
    abbreviations, titles = _abbreviations(usage, closing)
    stopped = usage.before(usage.among({"."}))
    splitters = _splitters(usage)
    enclitics, units = _enclitics(usage), _units(usage)
    opening = usage.after(usage.among({"", '"', "“", ":", "(", "-", "--"}), capital=True)
    common = frozenset(
        word
        for word, n in total.items()
        if usage.small[word] + opening[word] > max(1, n * _COMMON_SHARE)
    )
    return Conventions(
        whole=_whole(usage, splitters, enclitics, units),
        splitters=splitters,
        prefixes=_prefixes(usage) if "-" in splitters else frozenset(),
        enclitics=enclitics,
        proclitics=_proclitics(usage),
        fused=_fused(usage, enclitics),
        units=units,
        abbreviations=abbreviations,
        titles=titles,
        common=common,
        starters=frozenset(
            word
            for word, n in opening.items()
            if n >= _STARTER_USES and n >= _STARTER_ODDS * (total[word] - usage.small[word] - n)
        ),
        linkers=frozenset(
            word
            for word, n in total.items()
            if n >= _LINKER_USES and closing[word] < n * _LINKER_CLOSING_SHARE
        ),
        short_tails=_short_tails(usage, enclitics),
        flags=_flags(usage, stops, stopped),
        inner_stops=frozenset(
            word for word, n in stops.items() if word.isalpha() and n > stopped[word] * _INNER_SHARE
        ),
    )


def _abbreviations(usage: _Usage, closing: Counter[str]) -> tuple[frozenset[str], frozenset[str]]:
    total = usage.total
    dotted = {word[:-1] for word in usage.marked if word[-1] == "." and word[:-1][-1:].isalpha()}
    # "no." is no abbreviation in a corpus where "no" ends sentences as often.
    seen = {
        word
        for word in dotted
        if total[word + "."] > max(closing[word], usage.small[word] * _DOTTED_SHARE)
    }
    usual = {
        word
        for word in (*_USUAL_TITLES, *_USUAL_ABBREVIATIONS)
        if usage.small[word] - _PLAIN_PER_DOTTED * total[word + "."]
        < (_PLAIN_USES_IF_SHORT if len(word) <= _SHORT_WORD else _PLAIN_USES)
    }
    titles = {
        word
        for word in seen
        if total[word + "."] >= _TITLE_USES and not closing[word + "."] + closing[word]
    }
    titles = titles.difference(_USUAL_ABBREVIATIONS).union(_USUAL_TITLES)
    # A single letter is left to the rule for initials.
    found = {word for word in seen | usual if len(word) > 1 or word in titles}
    return frozenset(found), frozenset(titles & found)


def _splitters(usage: _Usage) -> frozenset[str]:
    joined = {mark: usage.matching(rf"^[^\W\d]+{mark}[^\W\d]+$") for mark in "-/"}
    signs = {sign: usage.matching(rf"\{sign}\d|\d\{sign}") for sign in _SIGNS}
    # A sign that the corpus lacks goes the way of those that it has.
    signs_split = sum(usage.total[sign] for sign in signs) >= sum(signs.values())
    return frozenset(
        [mark for mark in joined if usage.total[mark] > _APART_ODDS * joined[mark]]
        + [s for s in signs if usage.total[s] > signs[s] or (signs_split and not signs[s])]
    )


def _whole(
    usage: _Usage, splitters: frozenset[str], enclitics: frozenset[str], units: frozenset[str]
) -> frozenset[str]:
    """Marked tokens, less the slips: those that the corpus would usually have cut."""
    hyphenated = usage.before(usage.among({"-"}))
    return frozenset(
        word
        for word, count in usage.marked.items()
        if any(map(str.isalpha, word))
        and not word.endswith((".", "_", *(one for one in enclitics if one[0] != "-")))
        and not ((measure := _NUMBER_AND_UNIT.fullmatch(word)) and measure[1] in units)
        and (
            "-" not in word
            or word.endswith(tuple(enclitics))
            or ("-" in splitters and count > hyphenated[word.partition("-")[0]])
        )
    ) | {word for word in usage.total if len(word) > 2 and word[0] > "\u2e80"}


def _prefixes(usage: _Usage) -> frozenset[str]:
    kept = Counter(word.partition("-")[0] for word in usage.marked if "-" in word[1:-1])
    cut = usage.before(usage.among({"-"}))
    return frozenset(prefix for prefix in kept if prefix.isalpha() and kept[prefix] > cut[prefix])


def _hyphenated_tails(usage: _Usage) -> Counter[str]:
    """Counts the different tokens that end in each hyphen and word, such as "-ci"."""
    matches = (re.fullmatch(r"[^\W\d].*(-[^\W\d]+)", word) for word in usage.marked)
    return Counter(match[1] for match in matches if match)


def _enclitics(usage: _Usage) -> frozenset[str]:
    """Tokens that carry nearly every use of their ending, such as 't, and open no sentence."""
    endings: Counter[str] = Counter()
    shaped = [word for word in usage.marked if re.fullmatch(r"\w*'[^\W\d]{1,3}", word)]
    for word in shaped:
        endings[word[word.index("'") :]] += usage.total[word]
    # As in "dit-il". A corpus that has these keeps other hyphens inside words.
    hyphenated = (word for word in usage.marked if re.fullmatch(r"(-[^\W\d]+)+", word))
    tails = _hyphenated_tails(usage)
    after_hyphen = [word for word in hyphenated if usage.total[word] > tails[word]]
    return frozenset(
        after_hyphen
        if usage.matching(r"^-[^\W\d]") >= max(_ENCLITIC_USES, usage.total["-"] * _PAIR_SHARE)
        else ()
    ) | frozenset(
        word
        for word in shaped
        if word.index("'") <= 1
        and (word[0] == "'" or usage.total[word] >= _ENCLITIC_USES)
        and len(word) <= _SHORT_WORD
        and usage.total[word] >= _ENCLITIC_SHARE * endings[word[word.index("'") :]]
        and usage.opening[word] <= usage.total[word] * _ENCLITIC_OPENING_SHARE
    )


def _short_tails(usage: _Usage, enclitics: frozenset[str]) -> frozenset[str]:
    """Returns none unless the corpus has a good many short enclitics with a hyphen."""
    short = [one for one in enclitics if one[0] == "-" and len(one) <= SHORT_TAIL + 1]
    tails = {tail for tail in _hyphenated_tails(usage) if len(tail) <= SHORT_TAIL + 1}
    return frozenset(tails - enclitics if len(short) >= _SHORT_ENCLITICS else ())


def _proclitics(usage: _Usage) -> frozenset[str]:
    """Tokens that end in an apostrophe, and stand alone more often than they start a token."""
    inside = Counter(word[: word.find("'") + 1] for word in usage.marked if "'" in word[1:-1])
    return frozenset(
        word
        for word, count in usage.marked.items()
        if word[-1] == "'" and word[:-1].isalpha() and count >= _PROCLITIC_USES + inside[word]
    )


def _fused(usage: _Usage, enclitics: frozenset[str]) -> frozenset[str]:
    """Close pairs whose joined spelling the corpus does not have as one token."""
    total = usage.total
    bare = {clitic.replace("'", "") for clitic in enclitics if len(clitic) > 2}  # As in "dont".

    def is_close(first: str, second: str, count: float) -> bool:
        if second in bare or (
            count >= max(_TAIL_USES, total[second] * _TAIL_SHARE) and len(second) <= 2
        ):
            return True
        return count >= max(_PAIR_USES, max(total[first], total[second]) * _PAIR_SHARE)

    return frozenset(
        f"{first} {second}"
        for first, second, count in usage.pairs(usage.among(bare))
        if is_close(first, second, count)
        and (first + second).isalpha()
        and first.islower()
        and second
        and total[first + second] <= (count * _SLIP_SHARE if second in bare else 0)
    )


def _units(usage: _Usage) -> frozenset[str]:
    joined: Counter[str] = Counter()
    for word in usage.marked:
        if match := _NUMBER_AND_UNIT.fullmatch(word):
            joined[match[1]] += usage.total[word]
    apart = usage.after(usage.among(set(filter(_NUMBER.fullmatch, usage.marked))))
    usual = frozenset(unit for unit in _USUAL_UNITS if joined[unit] <= apart[unit])
    return usual | frozenset(
        word
        for word, count in apart.items()
        if word.isalpha() and count > joined[word] and count >= usage.total[word] * _UNIT_SHARE
    )


def _flags(usage: _Usage, stops: Mapping[str, float], stopped: Counter[str]) -> frozenset[str]:
    days = [word for word in stopped if word.isdigit() and len(word) <= 2]
    starts, tokens = usage.among({""}), usage.total.total()
    capitalised = usage.after(starts, capital=True).total()
    small = sum(n for word, n in usage.opening.items() if word[:1].islower()) - capitalised
    dotted, inner = usage.matching(r"^\d\d?\.$"), sum(stops.get(day, 0) for day in days)
    final = sum(stopped[day] for day in days) - inner
    flags = {
        "split ordinals": dotted + inner > final,
        "capitals": small < capitalised * _SMALL_START_SHARE,  # Sentences start with them.
        "spaced numbers": usage.matching(r"^\d+ \d{3}\b") > 0,
        "spaced words": usage.matching(r"[^\W\d] [^\W\d]") > tokens * _SPACED_SHARE,
        "ordinals": usage.matching(r"^\d+\.$") > usage.matching(r"^\d+$") * _ORDINAL_SHARE
        or dotted > max(inner, final),
        "apostrophes": usage.matching(r"\w's?$")
        > _APART_ODDS * (usage.total["'"] + usage.total["'s"]),
        "repeated punctuation": usage.matching(r"^[!?]{2,}$") > 0,
    }
    return frozenset(flag for flag, holds in flags.items() if holds)
