"""Simulated bills for a run of requests. A token is taken to be four characters."""

import json

from harness.payloads import without_marks

# USD for a million tokens of Claude Sonnet 4.5, as in the models.dev catalog.
INPUT, CACHE_WRITE, CACHE_READ = 3, 3.75, 0.3
MIN_CACHED_CHARS = 4 * 1024
LOOK_BACK = 20


def positions(request):
    """Each block of a Messages request in cache order: its text, and whether it has a mark."""
    blocks = [*request.body["tools"], *request.body["system"]]
    blocks += [block for turn in request.turns for block in turn["content"]]
    return [(json.dumps(without_marks(block), separators=(",", ":")), "cache_control" in block) for block in blocks]


def anthropic_usd(requests):
    """Entries exist only where an earlier request had a mark, and a mark looks back 20 blocks."""
    cached, total = set(), 0.0
    for request in requests:
        digests, sizes, marks = [0], [0], []
        for text, marked in positions(request):
            digests.append(hash((digests[-1], text)))
            sizes.append(sizes[-1] + len(text))
            marks += [len(sizes) - 1] if marked and sizes[-1] >= MIN_CACHED_CHARS else []
        reach = [at for mark in marks for at in range(max(mark - LOOK_BACK, 0), mark + 1)]
        read = sizes[max((at for at in reach if digests[at] in cached), default=0)]
        written = sizes[max(marks, default=0)] - read
        cached |= {digests[mark] for mark in marks}
        total += (CACHE_READ * read + CACHE_WRITE * written + INPUT * (sizes[-1] - read - written)) / 4e6
    return total
