"""Finds the order in which a page is read.

The white space between columns decides. The order of drawing is usually right and sometimes
arbitrary, so it settles only what the layout leaves open.
"""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, chain, pairwise

from tagger.extraction.pdf.layer.line import Line, rows, usual_size

Strip = list[Line]  # lines that no white band across the page parts
Extent = tuple[float, float]
# In ems:
GUTTER = 0.6
NARROWEST_COLUMN = 6
WIDE_COLUMN = 14
SECTION_GAP = 1.3
DEEPEST = 6  # columns within columns


def reading_order(pieces: list[Line], leftward: bool) -> list[list[Line]]:
    """Groups a page's pieces into lines, in the order in which they are read."""
    if not pieces:
        return []
    regions = list(_regions(pieces, usual_size(pieces), leftward, DEEPEST))
    region = {piece: number for number, found in enumerate(regions) for piece in found}
    laid_out = [row[::-1] if leftward else row for found in regions for row in rows(found)]
    rank = {piece: number for number, piece in enumerate(chain.from_iterable(laid_out))}

    drawn = sorted(pieces, key=lambda piece: (piece.drawn, rank[piece]))
    lines = _lines(drawn, region)
    passages = [[lines[0]]]
    for above, below in pairwise(lines):
        if _follows(above, below, region[above[0]] == region[below[0]], leftward):
            passages[-1].append(below)
        else:
            passages.append([below])
    if 2 * len(passages) > len(lines):
        return laid_out
    passages.sort(key=lambda passage: min(map(rank.__getitem__, passage[0])))
    return list(chain.from_iterable(passages))


def _lines(pieces: list[Line], region: dict[Line, int]) -> list[list[Line]]:
    lines = [[pieces[0]]]
    for before, after, then in zip(pieces, pieces[1:], [*pieces[2:], None], strict=False):
        # A table's cell that has several lines is read to its end.
        wraps = then and not then.beside(after) and then.overlap(after) > 0 > then.overlap(before)
        cell = wraps and after.overlap(before) < -0.8 * after.size
        apart = cell or after.overlap(before) > 4 * after.size
        if region[before] == region[after] and before.beside(after) and not apart:
            lines[-1].append(after)
        else:
            lines.append([after])
    return lines


def _follows(above: list[Line], below: list[Line], same_region: bool, leftward: bool) -> bool:
    size = max(above[0].size, below[0].size)
    step = (below[0].baseline - above[0].baseline) / size
    lefts = [min(piece.left for piece in line) for line in (above, below)]
    rights = [max(piece.right for piece in line) for line in (above, below)]
    next_cell = rights[1] < lefts[0] if leftward else lefts[1] > rights[0]
    if next_cell or not -0.5 < step < 3:
        return next_cell and same_region and abs(step) < 4
    first, second = rights if leftward else lefts
    return abs(first - second) < 2.5 * size or (same_region and max(lefts) < min(rights))


def _regions(pieces: list[Line], em: float, leftward: bool, depth: int) -> Iterator[list[Line]]:
    """Splits the pieces into parts of the page that each hold one column, or a table."""
    plain: list[Line] = []
    for band in _bands(_strips(pieces), em):
        for section in _sections(band, em):
            columns = _columns(section, em) if depth else []
            if len(columns) < 2:
                plain += chain.from_iterable(section)
                continue
            yield plain
            plain = []
            for column in reversed(columns) if leftward else columns:
                yield from _regions(column, em, leftward, depth - 1)
    yield plain


def _strips(pieces: list[Line]) -> list[Strip]:
    strips: list[Strip] = []
    bottom = float("-inf")
    for piece in sorted(pieces, key=lambda piece: piece.top):
        if piece.top > bottom:
            strips.append([])
        strips[-1].append(piece)
        bottom = max(bottom, piece.baseline)
    return strips


def _extents(strip: list[Line], em: float, more: list[Extent] | None = None) -> list[Extent]:
    """Lists the stretches along x that the pieces cover, between gutters."""
    merged: list[Extent] = []
    for left, right in sorted([(piece.left, piece.right) for piece in strip] + (more or [])):
        if merged and left - merged[-1][1] < GUTTER * em:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _bands(strips: list[Strip], em: float) -> Iterator[list[Strip]]:
    """Groups the strips into runs that leave a gutter open. Any other strip stands alone."""
    done = at = 0
    while at < len(strips):
        start, end, extents = at, at + 1, _extents(strips[at], em)
        while end < len(strips):
            wider = _extents(strips[end], em, extents)
            short = sum(piece.width for piece in strips[end]) < NARROWEST_COLUMN * em
            if not (_has_gutter(wider, em) or (short and wider == extents)):
                break
            end, extents = end + 1, wider
        if _has_gutter(extents, em):
            # One column may begin higher, beside a picture or a short heading.
            while start > done and _has_gutter(
                wider := _extents(strips[start - 1], em, extents), em
            ):
                start, extents = start - 1, wider
            yield from ([strip] for strip in strips[done:start])
            yield strips[start:end]
            done = end
        at = end
    yield from ([strip] for strip in strips[done:])


def _has_gutter(extents: list[Extent], em: float) -> bool:
    """Tells whether a gutter parts two columns.

    A gap beside bullets, line numbers or notes in the margin does not count.
    """
    return sum(right - left >= NARROWEST_COLUMN * em for left, right in extents) > 1


def _sections(band: list[Strip], em: float) -> Iterator[list[Strip]]:
    """Parts a band at white space where the drawing, too, ends one part before the other."""
    if len(band) == 1:
        yield band
        return
    firsts = [min(piece.drawn for piece in strip) for strip in band]
    lasts = [max(piece.drawn for piece in strip) for strip in band]
    above = zip(accumulate(firsts, min), accumulate(lasts, max), strict=True)
    below = list(zip(accumulate(firsts[::-1], min), accumulate(lasts[::-1], max), strict=True))
    pieces = list(chain.from_iterable(band))
    edges = [left for left, _ in _extents(pieces, em)]
    by_rows = _crossings(pieces, edges) > len(band) / 2
    start = 0
    for at, (first, last) in zip(range(1, len(band)), above, strict=False):
        first_below, last_below = below[len(band) - 1 - at]
        gap = band[at][0].top - max(piece.baseline for piece in band[at - 1])
        # Heads and feet are drawn at any time.
        head_or_foot = min(at, len(band) - at) <= 2 and (last < first_below or first > last_below)
        if gap > SECTION_GAP * em and (head_or_foot or (last < first_below and not by_rows)):
            yield band[start:at]
            start = at
    yield band[start:]


def _crossings(pieces: list[Line], edges: list[float]) -> int:
    """Counts how often the drawing passes from one side of an edge to the other."""
    sides = [bisect(edges, piece.left) for piece in sorted(pieces, key=lambda piece: piece.drawn)]
    return sum(before != after for before, after in pairwise(sides))


def _columns(section: list[Strip], em: float) -> list[list[Line]]:
    pieces = list(chain.from_iterable(section))
    if len(pieces) < 4:
        return [pieces]
    wide = [e for e in _extents(pieces, em) if e[1] - e[0] >= NARROWEST_COLUMN * em]
    cuts = [
        second[0]
        for first, second in pairwise(wide)
        if 4 * _crossings(pieces, [second[0]]) <= len(pieces) / 2
        or (_is_prose(pieces, first, em) and _is_prose(pieces, second, em))
    ]
    # A column takes the bullets and numbers that stand just before it.
    extents = _extents(pieces, em)
    for (before, narrow), after in zip(pairwise(extents), extents[2:], strict=False):
        if after[0] in cuts and narrow not in wide and after[0] - narrow[1] < narrow[0] - before[1]:
            cuts[cuts.index(after[0])] = narrow[0]
    columns: list[list[Line]] = [[] for _ in range(len(cuts) + 1)]
    for piece in pieces:
        columns[bisect(cuts, piece.left)].append(piece)
    return columns


def _is_prose(pieces: list[Line], extent: Extent, em: float) -> bool:
    """Tells whether a column holds prose.

    The cells of a table seldom fill their column, or go on in the next row.
    """
    left, right = extent
    lines = rows(piece for piece in pieces if left <= piece.left < right)
    full = sum(sum(piece.width for piece in line) > 0.7 * (right - left) for line in lines)
    starts = [line[0].text.lstrip()[:1] for line in lines]
    running_on = sum(start.isalpha() and not start.isupper() for start in starts)
    flows = right - left >= WIDE_COLUMN * em or 3 * running_on >= len(lines)
    return flows and full >= max(2, len(lines) / 2)
