"""Small corpora to train on, and short ways to look at results."""

from html.parser import HTMLParser


def split_up(tagger, text):
    return " | ".join(" ".join(word.text for word in one) for one in tagger.annotate(text))


def treebank(*sentences):
    """Of sentences such as "du=de/ADP+le/DET chat/NOUN"."""
    lines = []
    for sentence in sentences:
        number = 1
        for item in sentence.split():
            token, _, words = item.rpartition("=")
            words = [word.split("/") for word in words.split("+")]
            if token:
                lines.append(f"{number}-{number + len(words) - 1}\t{token}" + "\t_" * 8)
            for word, tag, *lemma in words:
                word = word.replace("_", " ")
                lines.append(f"{number}\t{word}\t{[*lemma, word][0]}\t{tag}\t{tag[0]}" + "\t_" * 5)
                number += 1
        lines.append("")
    return "\n".join(lines) + "\n"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def rows(*words):
    """A sentence from items such as "cats cat NOUN Number=Plur nsubj"."""
    cells = ([*word.split(), "_", "_"] for word in words)
    lines = (
        f"{n}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t_\t{relation}\t_\t_\n"
        for n, (form, lemma, upos, feats, relation, *_) in enumerate(cells, 1)
    )
    return "".join(lines) + "\n"


def lemmas(tagger, text):
    return [word.lemma for sentence in tagger.annotate(text) for word in sentence]
