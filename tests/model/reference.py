"""The default model of docs/model.md, in dicts. It shares no code with the product.

Its guess at a word's tag is uniform, as the product's is when the guesser has no examples.
"""

import math
from collections import Counter, defaultdict

EDGE = "$"  # The word and the tag before and after a sentence.


class Table:
    """Counts of outcomes in contexts."""

    def __init__(self, pairs):
        self.seen = defaultdict(Counter)
        for context, outcome in pairs:
            self.seen[context][outcome] += 1

    def total(self, context):
        return self.seen[context].total()

    def witten_bell(self, context, outcome, prior, k):
        seen = self.seen[context]
        backoff_mass = k * len(seen)
        return (
            (seen[outcome] + backoff_mass * prior) / (seen.total() + backoff_mass)
            if seen
            else prior
        )


class Reference:
    """For sentences that have both letter cases."""

    def __init__(self, corpus, order=2):
        self.order = order
        self.word_tags = Table(pair for sentence in corpus for pair in sentence)
        self.any_case = Table((word.lower(), tag) for one in corpus for word, tag in one)
        self.uses = Counter(word.lower() for sentence in corpus for word, _ in sentence)
        events = [event for sentence in corpus for event in self.events(sentence)]
        self.totals = Counter(t for *_, t in events)
        self.tags = sorted(set(self.totals) - {EDGE})
        self.bigram = Table((t1, t) for _, _, t1, _, t in events)
        self.backward = Table((t, t1) for _, _, t1, _, t in events)
        self.trigram = Table(((t2, t1), t) for t2, _, t1, _, t in events)
        self.after = Table(((w1, t1), t) for _, w1, t1, _, t in events)
        self.history = Table(((w1, t2, t1), t) for t2, w1, t1, _, t in events)
        self.before = Table(((w, t), t1) for _, _, t1, w, t in events)
        self.pair = Table(((w1, t1, t), w) for _, w1, t1, w, t in events)
        once = sum(count == 1 for row in self.bigram.seen.values() for count in row.values())
        self.scale = 1 + 50 * once / len(events)

    def context(self, word):
        if self.uses[word.lower()] > 5:
            return word.lower()
        return ("lower", word[-2:]) if word[0].islower() else ("upper",)

    def events(self, sentence):
        words = [EDGE, *(self.context(word) for word, _ in sentence), EDGE]
        tags = [EDGE, EDGE, *(tag for _, tag in sentence), EDGE]
        return list(zip(tags, words, tags[1:], words[1:], tags[2:], strict=False))

    def prior(self, tag):
        return (self.totals[tag] + 0.01) / (self.totals.total() + 0.01 * len(self.totals))

    def raised(self, k, count, tag):
        return self.scale * k / max(1 - count / self.totals[tag], 1e-6)

    def transition(self, t2, w1, t1, t):
        bigram = self.bigram.witten_bell(t1, t, self.prior(t), self.scale * 2)
        k = self.raised(4, self.after.total((w1, t1)), t1)
        after = self.after.witten_bell((w1, t1), t, bigram, k)
        if self.order == 1:
            return after
        trigram = self.trigram.witten_bell((t2, t1), t, bigram, self.scale * 6)
        prior = trigram * after / bigram
        return self.history.witten_bell((w1, t2, t1), t, prior, self.scale * 15)

    def neighbours(self, w1, t1, w, t):
        """What the terms before and pair multiply the word's probability by."""
        prior, count = (
            self.backward.witten_bell(t, t1, self.prior(t1), 1),
            self.before.total((w, t)),
        )
        before = self.before.witten_bell((w, t), t1, prior, self.raised(6, count, t)) / prior
        word = count / self.totals[t] * before or 1  # A word never seen so leaves only a ratio.
        return before * self.pair.witten_bell((w1, t1, t), w, word, self.scale * 8) / word

    def word(self, word, tag, opens):
        share, weight = 1 / len(self.tags), 1
        if opens:
            total = self.any_case.total(word.lower())
            share = (self.any_case.seen[word.lower()][tag] + share) / (total + 1)
            weight += total / 2
        own = self.word_tags.seen[word]
        share = (own[tag] + weight * share) / (own.total() + weight)
        return share**1.2 / self.prior(tag) ** 1.1

    def score(self, words, tags):
        sentence = list(zip(words, tags, strict=True))
        return sum(math.log(self.word(*pair, not n)) for n, pair in enumerate(sentence)) + sum(
            math.log(self.transition(t2, w1, t1, t) * self.neighbours(w1, t1, w, t))
            for t2, w1, t1, w, t in self.events(sentence)
        )
