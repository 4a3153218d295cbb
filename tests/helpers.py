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
