"""Counts a corpus's bigrams, from text and from saved counts alike."""

from itertools import groupby
from typing import Unpack, cast

from brownclust.corpus.counter import Counter
from brownclust.corpus.counts import BigramCounts
from brownclust.corpus.reading import (
    Corpus,
    Counting,
    CountOptions,
    Reading,
)
from brownclust.corpus.sources import Source, describe, list_sources
from brownclust.errors import no_words
from brownclust.files.archive import is_archive
from brownclust.runtime.keywords import keywords


def _agreed(reading: Reading, saved: dict[str, BigramCounts]) -> Reading:
    """Saved counts say how text beside them is read. They cannot be respelled, so nothing may be added."""
    source = "this run asks for"
    for number, (name, counts) in enumerate(saved.items()):
        agreed = reading if number else reading.under(counts.normalisation, counts.stream)
        if (counts.normalisation, counts.stream) != (agreed.normalisation, agreed.stream):
            raise counts.mismatch(name, source, reading.normalisation, reading.stream)
        reading, source = agreed, f"{name} with"
    return reading


@keywords
def count(corpus: Corpus | BigramCounts, **options: Unpack[CountOptions]) -> BigramCounts:
    """Count the bigrams of text, of saved counts, or of any mix of the two."""
    return count_bigrams(corpus, Reading.of(options), Counting.of(options))


def count_bigrams(corpus: Corpus | BigramCounts, reading: Reading, counting: Counting) -> BigramCounts:
    threads, memory, scheduler, progress = counting
    if isinstance(corpus, BigramCounts):
        _agreed(reading, {"the corpus": corpus})
        return corpus
    sources = list_sources(corpus, reading)
    saved = {name: BigramCounts.load(name) for name in sources if isinstance(name, str) and is_archive(name)}
    reading = _agreed(reading, saved)
    if len(sources) == len(saved) == 1:
        return saved.popitem()[1]

    def is_saved(source: Source) -> bool:
        return isinstance(source, str) and source in saved

    counter = Counter(reading, threads, memory)
    for stored, group in groupby(sources, is_saved):
        files = cast(list[str], list(group))
        if stored:
            for done, name in enumerate(files, 1):
                counter.add_counts(saved[name])
                progress("adding counts", done, len(files))
        elif scheduler is None:
            counter.add_text(files, progress)
        else:
            from brownclust.corpus.sharding import count_on_workers

            count_on_workers(counter, files, reading, scheduler, progress)
    counts = counter.result()
    if not counts.pairs.size:
        raise no_words(describe(sources))
    return counts
