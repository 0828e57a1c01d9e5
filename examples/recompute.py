#!/usr/bin/env python3
"""Recompute a journal's chunks from docs/journal.md alone, with none of the program's code.

    recompute.py JOURNAL [CHUNK...]

It is written to be read, not to be fast: every chunk of n = 14 takes about a minute.
"""

import os
import sys
import zlib
from functools import cache
from itertools import combinations, permutations, product


def read(path):
    """The header's fields, and the value of each chunk that has a sound record."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        lines = [line.strip().rpartition(" ") for line in file if line.strip()]
    header = lines[0][0] if lines else ""
    if not header.startswith("queens-journal 1 ") or lines[0][2] != f"{zlib.crc32(header.encode()):08x}":
        sys.exit(f"{path} is not a journal of format 1")
    records = {}
    for body, _, checksum in lines[1:]:
        if checksum == format(zlib.crc32(f"{header}\n{body}".encode()), "08x") and body[0].isdigit():
            chunk, value, _, _ = map(int, body.split())
            records[chunk] = value
    return dict(field.split("=") for field in header.split()[2:]), records


def peaceful(queens):
    return all(r != s and c != d and abs(r - s) != abs(c - d) for (r, c), (s, d) in combinations(queens, 2))


def backtrack(n, given, chunk):
    free = [row for row in range(n) if all(row != r for r, _ in given)]
    pairs = product(range(n), repeat=2) if len(free) >= 2 else []
    openings = [pair for pair in pairs if peaceful(given + list(zip(free, pair)))]
    weight = 2 if all(2 * column + 1 == n for _, column in given) else 1
    if weight == 2:
        openings = [(x, y) for x, y in openings if (x, y) < (n - 1 - x, n - 1 - y)]
    f = len(free)
    cuts = 0 if f <= 17 else 1 if f <= 19 else 2 if f <= 22 else f - 20
    digits = [chunk // 8**place % 8 for place in reversed(range(cuts))]

    def completions(queens, rows, digits):
        if not rows:
            return 1
        columns = range(digits[0], n, 8) if digits else range(n)
        safe = [c for c in columns if all(c != d and abs(c - d) != abs(rows[0] - s) for s, d in queens)]
        return sum(completions(queens + [(rows[0], c)], rows[1:], digits[1:]) for c in safe)

    if not openings:
        return completions(given, free, []) if peaceful(given) else 0
    return weight * completions(given + list(zip(free, openings[chunk // 8**cuts])), free[2:], digits)


def colour_chunks(n):
    """Each chunk in turn: its factor, the start of its band, and (position, set) for A, B, C and D."""
    evens, odds = frozenset(range(0, n, 2)), frozenset(range(1, n, 2))
    number = lambda lines: sum(2**x for x in lines)
    order = lambda lines: (sum((2 * x + 1 - n) ** 2 for x in lines), number(lines))
    sets = lambda lines, size: sorted(map(frozenset, combinations(lines, size)), key=order)

    def cut(items, limit, grain):
        parts, grains = -(-len(items) // limit), -(-len(items) // grain)
        starts = [grain * (j * grains // parts) for j in range(parts + 1)]
        return [items[start:end] for start, end in zip(starts, starts[1:])]

    for b in range(n // 2 + 1):
        k, balanced = 2 * b + n % 2, 4 * b == n > 0
        if n % 2 == 0 and 4 * b < n or n != 2 and 2 * (k**3 - k + (n - k) ** 3 - (n - k)) > n**3 - n:
            continue
        E = sets(evens, b + n % 2)
        if n % 2:
            E = [x for x in E if number(x) <= number(mirror(n, x))]
        elif balanced:
            E = [y for x in E if order(x) < order(evens - x) for y in (x, evens - x)]
        O = sets(odds, b) if n % 2 else [mirror(n, x) for x in E]
        E, O = list(enumerate(E)), list(enumerate(O))
        ends = [len(E) - 16 * later for later in reversed(range(max(1, (len(E) + 8) // 16)))]
        for s, e in zip([0] + ends, ends):
            t = len(O) if n % 2 else e
            limit = 256 if n <= 22 else 1024 if n == 25 else 512 if n <= 27 else 2048
            Cs, Ds = cut(E[:e], 128 if n <= 27 else 512, 32), cut(O[:t], limit, 1)
            for C, D, B in product(Cs, Ds, cut(O[: t : 1 + balanced], 16, 1)):
                yield (2 if n % 2 == 0 and n else 1), s, (E[s:e], B, C, D)


def mirror(n, lines):
    return frozenset(n - 1 - x for x in lines)


@cache
def placements(rows, columns):
    """The diagonals of each way to put peaceful queens on these rows and columns."""
    boards = (list(zip(sorted(rows), order)) for order in permutations(columns))
    return [sum(1 << (r + c) | 1 << (100 + r - c) for r, c in queens) for queens in boards if peaceful(queens)]


def colour(n, chunk):
    evens, odds = frozenset(range(0, n, 2)), frozenset(range(1, n, 2))
    ways = lambda first, second: sum(x & y == 0 for x in placements(*first) for y in placements(*second))
    factor, s, box = next(found for number, found in enumerate(colour_chunks(n)) if number == chunk)
    total = 0
    for (_, A), (b, B), (c, C), (d, D) in product(*box):
        doublings = [A != mirror(n, A), C != mirror(n, C), c < s] if n % 2 else [b < s, c < s and d < s]
        black, white = ways((A, C), (B, D)), ways((evens - A, odds - D), (odds - B, evens - C))
        total += factor * 2 ** sum(doublings) * black * white
    return total


def main():
    if len(sys.argv) < 2 or not os.path.isfile(sys.argv[1]) or not all(map(str.isdigit, sys.argv[2:])):
        sys.exit(__doc__)
    fields, records = read(sys.argv[1])
    n, squares = int(fields["n"]), [square.split(":") for square in fields.get("given", "").split(",") if square]
    given = [(int(row) - 1, int(column) - 1) for row, column in squares]
    plans = {"colour/1": lambda chunk: colour(n, chunk), "backtrack/1": lambda chunk: backtrack(n, given, chunk)}
    agree = True
    for chunk in map(int, sys.argv[2:]) if sys.argv[2:] else sorted(records):
        value = plans[fields["plan"]](chunk)
        print(f"chunk {chunk}: computed {value}, recorded {records.get(chunk)}")
        agree &= value == records.get(chunk)
    sys.exit(0 if agree else 1)


if __name__ == "__main__":
    main()
