"""Words such as "the" and "und", which say how a text is built and not what it is about."""

from collections.abc import Sequence

import numpy as np

# Published English lists also hold words such as bill, fire, interest and problem.
_ENGLISH = """
a about above after again against ago all almost already also although always am an and another any
anyone anything are aren't around as at be because been before being below between both but by can
can't cannot cant could couldn't did didn't didnt do does doesn't doesnt doing don't done dont
during each either else etc even ever every few for from further get gets getting go goes going got
had hadn't has hasn't have haven't having he he's hello her here hers herself hi him himself his
how however i i'd i'll i'm i've if im in into is isn't it it's its itself ive just let let's many
may me might more most much must my myself neither no nor not now of off on once one only onto or
other others our ours out over own per please quite rather re really same shall she she's should
shouldn't since so some someone something still such than thank thanks that that's the their theirs
them themselves then there there's these they they're this those though through thus to too under
until up upon us ve very via was wasn't we we'll we're we've were weren't what what's when where
whether which while who whom whose why will with within without won't would wouldn't yes yet you
you'll you're you've your yours yourself
"""
_MOST_LANGUAGES = 4
# Of all the words. A language's own list covers 30% to 60%, and a stranger's a few per cent.
_COVERED, _FEWEST_KINDS = 0.08, 8


def function_words(words: Sequence[str], uses: np.ndarray) -> frozenset[str]:
    """Those of English, and of each other language that these words show to be in use."""
    from stopwordsiso import langs, stopwords

    found = set(_ENGLISH.split())
    lists = [stopwords(language) for language in sorted(langs() - {"en"})]
    left = {word: count for word, count in zip(words, uses, strict=True) if word not in found}
    for _ in range(_MOST_LANGUAGES):
        best = max(lists, key=lambda listed: sum(left.get(word, 0) for word in listed))
        present = best & left.keys()
        if len(present) < _FEWEST_KINDS or sum(map(left.pop, present)) < _COVERED * uses.sum():
            break
        found |= best
    return frozenset(found)
