#!/usr/bin/env python3
"""Recompute a journal's chunks from docs/journal.md alone, with none of the program's code.

    recompute.py JOURNAL [CHUNK...]

It is written to be read, not to be fast: every chunk of n = 14 takes about a minute.
"""

import os
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, cycle, islice, pairwise, permutations, product
from typing import TypeVar

T = TypeVar("T")
Square = tuple[int, int]
Lines = frozenset[int]
# A cell of colour/2 or colour/3 at one turn: its weight, the heavy rows X and Y, and their columns U and V.
Cell = tuple[int, Lines, Lines, Lines, Lines]


def read(path: str) -> tuple[dict[str, str], dict[int, int]]:
    """The header's fields, and the commonest value of each chunk that has a sound record."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        lines = [line.strip().rpartition(" ") for line in file if line.strip()]
    header = lines[0][0] if lines else ""
    is_known = header.startswith(("queens-journal 1 ", "queens-journal 2 "))
    if not is_known or lines[0][2] != f"{zlib.crc32(header.encode()):08x}":
        sys.exit(f"{path} is not a journal of format 1 or 2")
    seals = [f"queens-journal {version} {header.split(' ', 2)[2]}" for version in (1, 2)]
    sound = [
        body.removeprefix("audit ").split()
        for body, _, checksum in lines[1:]
        if checksum in (format(zlib.crc32(f"{seal}\n{body}".encode()), "08x") for seal in seals)
    ]
    # Only the drops of releases up to 0.2.0 hide records. They have no turn at their end.
    turns = [(1, words[1:], True) for words in sound if words[0] == "drop" and len(words) < 4]
    turns += [(int(words[1]), words[2:], True) for words in sound if words[0] in ("undo", "redo")]
    later = (words for words in sound if words[0] in ("drop", "undrop") and len(words) >= 4)
    turns += [(int(turn), [run] if what == "run" else [run, what], False) for _, run, what, turn, *_ in later]
    latest = {tuple(about): hides and turn % 2 == 1 for turn, about, hides in sorted(turns)}
    values = defaultdict[int, Counter[int]](Counter)
    for chunk, value, _, _, *rest in (words for words in sound if words[0].isdigit()):
        run = rest[0] if rest else "000000000000"
        if not latest.get((run,)) and not latest.get((run, chunk)):
            values[int(chunk)][int(value)] += 1
    records = {chunk: found.most_common(1)[0][0] for chunk, found in values.items()}
    return dict(field.split("=") for field in header.split()[2:]), records


def peaceful(queens: list[Square]) -> bool:
    return all(r != s and c != d and abs(r - s) != abs(c - d) for (r, c), (s, d) in combinations(queens, 2))


def backtrack_1(n: int, given: list[Square], chunk: int) -> int:
    free = [row for row in range(n) if all(row != r for r, _ in given)]
    pairs = product(range(n), range(n) if len(free) >= 2 else [])
    openings = [pair for pair in pairs if peaceful(given + list(zip(free, pair)))]
    weight = 2 if all(2 * column + 1 == n for _, column in given) else 1
    if weight == 2:
        openings = [(x, y) for x, y in openings if (x, y) < (n - 1 - x, n - 1 - y)]
    f = len(free)
    cuts = 0 if f <= 17 else 1 if f <= 19 else 2 if f <= 22 else f - 20
    digits = [chunk // 8**place % 8 for place in reversed(range(cuts))]

    def completions(queens: list[Square], rows: list[int], digits: list[int]) -> int:
        if not rows:
            return 1
        columns = range(digits[0], n, 8) if digits else range(n)
        safe = [c for c in columns if all(c != d and abs(c - d) != abs(rows[0] - s) for s, d in queens)]
        return sum(completions(queens + [(rows[0], c)], rows[1:], digits[1:]) for c in safe)

    if not openings:
        return completions(given, free, []) if peaceful(given) else 0
    return weight * completions(given + list(zip(free, openings[chunk // 8**cuts])), free[2:], digits)


def by_prefixes(n: int, given: list[Square], blocked: list[Square], chunk: int) -> int:
    free = [row for row in range(n) if all(row != r for r, _ in given)]

    def longer(boards: list[list[Square]]) -> list[list[Square]]:
        squares = ((queens, (free[len(queens)], column)) for queens in boards for column in range(n))
        return [
            queens + [(r, c)]
            for queens, (r, c) in squares
            if (r, c) not in blocked and all(c != d and abs(r - s) != abs(c - d) for s, d in given + queens)
        ]

    boards: list[list[Square]] = [[]] if peaceful(given) and not set(given) & set(blocked) else []
    while boards and len(boards[0]) < len(free) and len(boards) < 2 ** min(max(len(free) - 6, 0), 14):
        boards = longer(boards)
    boards = boards[chunk : chunk + 1]
    while boards and len(boards[0]) < len(free):
        boards = longer(boards)
    return len(boards)


def symmetric(n: int, symmetry: str, chunk: int) -> int:
    def orbit(row: int, column: int) -> set[Square]:
        half = {(row, column), (n - 1 - row, n - 1 - column)}
        return half if symmetry == "half-turn" else half | {(c, n - 1 - r) for r, c in half}

    def completions(queens: set[Square]) -> int:
        if not peaceful(list(queens)):
            return 0
        free = set(range(n)) - {row for row, _ in queens}
        return sum(completions(queens | orbit(min(free), column)) for column in range(n)) if free else 1

    queens = {(n // 2, n // 2)} if n % 2 else set()
    rows = min(n // 2, 1 if symmetry == "quarter-turn" else 2 if n < 26 else 3)
    for above, choices in enumerate([n // 2, n, n][:rows]):
        chunk, column = divmod(chunk, choices)
        queens |= orbit(n // 2 - 1 - above, column)
    return (2 if n >= 2 else 1) * completions(queens)


# What every colour plan uses.


def parities(n: int) -> tuple[Lines, Lines]:
    return frozenset(range(0, n, 2)), frozenset(range(1, n, 2))


def mirror(n: int, lines: Lines) -> Lines:
    return frozenset(n - 1 - x for x in lines)


def number(lines: Lines) -> int:
    return sum(1 << x for x in lines)


def subsets(lines: Lines, size: int) -> list[Lines]:
    return sorted(map(frozenset, combinations(lines, size)), key=number)


def by_moment(n: int, sets: Iterable[Lines]) -> list[Lines]:
    return sorted(sets, key=lambda lines: (sum((2 * x + 1 - n) ** 2 for x in lines), number(lines)))


def has_room(n: int, k: int) -> bool:
    return 2 * (k**3 - k + (n - k) ** 3 - (n - k)) <= n**3 - n


def cut(items: Sequence[T], limit: int, grain: int = 1) -> list[Sequence[T]]:
    parts, grains = -(-len(items) // limit), -(-len(items) // grain)
    return [items[start:end] for start, end in pairwise(grain * (j * grains // parts) for j in range(parts + 1))]


@cache
def placements(rows: Lines, columns: Lines) -> list[int]:
    """The diagonals of each way to put peaceful queens on these rows and columns."""
    boards = (list(zip(sorted(rows), order)) for order in permutations(columns))
    return [sum(1 << (r + c) | 1 << (100 + r - c) for r, c in queens) for queens in boards if peaceful(queens)]


def ways(rows: Lines, columns: Lines, other_rows: Lines, other_columns: Lines) -> int:
    """The ways of one colour, from the lines of its two sub-lattices."""
    return sum(x & y == 0 for x in placements(rows, columns) for y in placements(other_rows, other_columns))


# Plan colour/1.


def colour_1_chunks(n: int) -> Iterator[tuple[int, list[Sequence[tuple[int, Lines]]]]]:
    """Each chunk in turn: the start of its band, and (position, set) for A, B, C and D."""
    evens, odds = parities(n)
    for b in range(n // 2 + 1):
        balanced = 4 * b == n > 0
        if n % 2 == 0 and 4 * b < n or n != 2 and not has_room(n, 2 * b + n % 2):
            continue
        sets = by_moment(n, subsets(evens, b + n % 2))
        if n % 2:
            sets = [x for x in sets if number(x) <= number(mirror(n, x))]
        elif balanced:
            sets = [y for x in sets if by_moment(n, [x, evens - x])[0] == x for y in (x, evens - x)]
        even = list(enumerate(sets))
        odd = list(enumerate(by_moment(n, subsets(odds, b)) if n % 2 else [mirror(n, x) for x in sets]))
        ends = [len(even) - 16 * later for later in reversed(range(max(1, (len(even) + 8) // 16)))]
        for s, e in pairwise([0, *ends]):
            t = len(odd) if n % 2 else e
            limit = 256 if n <= 22 else 1024 if n == 25 else 512 if n <= 27 else 2048
            cs, ds = cut(even[:e], 128 if n <= 27 else 512, 32), cut(odd[:t], limit)
            for C, D, B in product(cs, ds, cut(odd[: t : 1 + balanced], 16)):
                yield s, [even[s:e], B, C, D]


def colour_1(n: int, chunk: int) -> int:
    evens, odds = parities(n)
    s, box = next(islice(colour_1_chunks(n), chunk, None))
    total = 0
    for (_, A), (b, B), (c, C), (d, D) in product(*box):
        doublings = [A != mirror(n, A), C != mirror(n, C), c < s] if n % 2 else [n > 0, b < s, c < s and d < s]
        total += ways(A, C, B, D) * ways(evens - A, odds - D, odds - B, evens - C) << sum(doublings)
    return total


# Plan colour/2.


def turn(n: int, lines: Lines, by: int) -> Lines:
    return frozenset((x - by) % n for x in lines)


def turns_of(n: int, lines: Lines) -> range:
    period = min(by for by in range(1, n + 1) if turn(n, lines, by) == lines)
    firsts = [s for s in range(period) if turn(n, lines, s) == mirror(n, turn(n, lines, s - 1))]
    return range(firsts[0], firsts[0] + period // 2) if firsts else range(period)


def limits(n: int, k: int) -> tuple[int, int, int]:
    """For X, for Y, and for V if n is odd or else for the arcs."""
    if n <= 12:
        return 2, 5, 3
    if n % 2:
        return 64 if n in (25, 27) or n == 29 and k <= 17 else 32, 16 if n == 31 else 32, 16
    by_class = {
        22: {12: (32, 32, 8), 14: (32, 32, 4), n: (32, 32, 1)},
        24: {12: (40, 24, 26), 14: (40, 32, 9), n: (40, 32, 5)},
        26: {14: (40, 24, 26), 16: (64, 32, 4), n: (40, 32, 5)},
        28: {14: (20, 12, 10), 16: (42, 12, 2), n: (40, 14, 1)},
        30: {16: (20, 8, 8), 20: (24, 12, 2), n: (16, 8, 1)},
        32: {18: (16, 8, 8), n: (16, 12, 1)},
    }.get(n, {n: (32, 128, 20)})
    return next(found for most, found in by_class.items() if k <= most)


def covered(n: int, lines: Lines, items: list[set[Lines]], required: Lines = frozenset()) -> list[Lines]:
    """One set of each item, in the order of the greedy cover."""
    size = len(next(iter(items[0])))
    cores = [core for core in by_moment(n, subsets(lines, max(size - 3, min(size, 1)))) if required <= core]
    ordered = []
    while items:
        holders = [[item for item in items if any(core <= x for x in item)] for core in cores]
        core, taken = max(zip(cores, holders), key=lambda pair: len(pair[1]))
        ordered += sorted((min((x for x in item if core <= x), key=number) for item in taken), key=number)
        items = [item for item in items if item not in taken]
    return ordered


def covered_light(n: int, lines: Lines, items: list[set[Lines]]) -> list[Lines]:
    return [lines - x for x in covered(n, lines, [{lines - x for x in item} for item in items])]


def odd_class(n: int, k: int) -> Iterator[Iterator[Cell]]:
    evens, odds = parities(n)
    pairs = [{x, mirror(n, x)} for x in subsets(evens, (k + 1) // 2) if number(x) <= number(mirror(n, x))]
    singles = [{x} for x in subsets(odds, k // 2)]
    even = covered_light(n, evens, pairs) if k % 2 else covered(n, evens, pairs)
    odd = covered(n, odds, singles) if k % 2 else covered_light(n, odds, singles)

    def cells(xs: Sequence[Lines], ys: Sequence[Lines], part: Sequence[int]) -> Iterator[Cell]:
        for X, Y, U, v in product(xs, ys, subsets(odds, k // 2), part):
            rows, V = Y if k % 2 else X, even[v]
            yield 1 << sum([rows != mirror(n, rows), V != mirror(n, V), even.index(rows) < part[0]]), X, Y, U, V

    x_limit, y_limit, v_limit = limits(n, k)
    for part in cut(range(len(even)), v_limit):
        xs, ys = (odd, even[: part[-1] + 1]) if k % 2 else (even[: part[-1] + 1], odd)
        yield from (cells(*runs, part) for runs in product(cut(xs, x_limit), cut(ys, y_limit)))


def even_class(n: int, k: int) -> Iterator[Iterator[Cell]]:
    evens, odds = parities(n)

    @cache
    def names(lines: Lines) -> list[int]:
        images = [lines, mirror(n, lines)]
        images += [(evens if x <= evens else odds) - x for x in images if 2 * k == n]
        return [min(number(turn(n, x, by)) for by in range(n) if turn(n, x, by) <= evens) for x in images]

    def key(lines: Lines) -> int:
        return min(names(lines))

    def cells(K: int, xs: Sequence[Lines], ys: Sequence[Lines], arc: Sequence[int]) -> Iterator[Cell]:
        for U, V in product(odd_sets, (x for x in even_sets if names(x)[0] == K)):
            keeping = [name for name, of_v in zip(names(U), names(V)) if of_v == K]
            if key(U) > K or min(keeping) < names(U)[0]:
                continue
            weight = len(names(U)) // keeping.count(names(U)[0]) << (key(U) < K)
            for X, Y in product(xs, ys):
                for i, j in product(turns_of(n, X), [0, 1]):
                    if min(row for row in X | Y if row >= i) in arc:
                        rows, columns = (turn(n, X, i), turn(n, Y, i)), (turn(n, U, j), turn(n, V, j))
                        yield weight << (key(X) < K and key(Y) < K), *rows, *columns

    even_sets, odd_sets = subsets(evens, k // 2), subsets(odds, k // 2)
    bracelets: dict[int, set[Lines]] = {}
    for x in odd_sets:
        bracelets.setdefault(min(names(x)[:2]), set()).add(x)
    all_x = covered(n, odds, list(bracelets.values()), frozenset([n - 1]))
    all_y = covered_light(n, evens, [{x} for x in even_sets])
    x_limit, y_limit, arc_limit = limits(n, k)
    for K in sorted(set(map(key, even_sets))):
        xs, ys = [x for x in all_x if key(x) <= K], [y for y in all_y if key(y) <= K]
        yield from (cells(K, *segments) for segments in product(cut(xs, x_limit), cut(ys, y_limit), cut(range(n), arc_limit)))


def rest(n: int, lines: Lines) -> Lines:
    """The other lines of the same parity."""
    evens, odds = parities(n)
    return (evens if lines <= evens else odds) - lines


def sum_of(n: int, chunk: int, chunks_of: Callable[[int, int], Iterator[Iterator[Cell]]]) -> tuple[int, int]:
    """A chunk's number of heavy queens, and its sum of weight x ways."""
    classes = [k for k in range((n + 1) // 2, n + 1) if (n % 2 or k % 2 == 0) and has_room(n, k)]
    k, cells = next(islice(((k, cells) for k in classes for cells in chunks_of(n, k)), chunk, None))
    light = partial(rest, n)
    return k, sum(w * ways(X, U, Y, V) * ways(light(Y), light(U), light(X), light(V)) for w, X, Y, U, V in cells)


def colour_2(n: int, chunk: int) -> int:
    if n < 4:
        return backtrack_1(n, [], 0)
    k, total = sum_of(n, chunk, odd_class if n % 2 else even_class)
    return total // 2 if 2 * k == n else total


# Plan colour/3.


def sizes(n: int, k: int) -> tuple[int, int, int]:
    """The most sets X and Y in a star, and the third size."""
    if n <= 12:
        return 3, 5, 2
    if n % 2:
        return {23: (0, 48, 8), 25: (0, 48, 3), 31: (0, 32, 1)}.get(n, (0, 45, 1))
    if (n, k) == (26, 14):
        return 32, 32, 1
    return 32, 16, 1 if n <= 26 or (n, k) == (28, 14) else 2 if n <= 30 else 8


def stars(n: int, lines: Lines, items: list[list[Lines]], limit: int | None) -> list[list[Lines]]:
    """Stars that have one set of each item."""
    size = len(items[0][0])
    if size < 2:
        return [item[:1] for item in items]
    middle = sum(lines) / len(lines)
    hubs = sorted(subsets(lines, size - 2), key=lambda hub: sum((x - middle) ** 2 for x in hub))
    found = []
    while items:
        hub = max(hubs, key=lambda hub: sum(any(hub <= x for x in item) for item in items))
        least = [min((x for x in item if hub <= x), key=number) for item in items if any(hub <= x for x in item)]
        found.append(sorted(least, key=number)[:limit])
        items = [item for item in items if not set(item) & set(found[-1])]
    return found


def light_stars(n: int, lines: Lines, items: list[list[Lines]], limit: int) -> list[list[Lines]]:
    flipped = stars(n, lines, [[lines - x for x in item] for item in items], limit)
    return [[lines - x for x in star] for star in flipped]


def small_even_class(n: int, k: int) -> Iterator[Iterator[Cell]]:
    evens, odds = parities(n)
    all_x = covered(n, odds, [{x} for x in subsets(odds, k // 2)])
    all_y = covered_light(n, evens, [{y} for y in subsets(evens, k // 2)])
    leaders = [x for at, x in enumerate(all_x) if odds - x not in all_x[:at]]
    key = {image: at for at, x in enumerate(leaders) for y in (x, odds - x) for image in (y, mirror(n, y))}

    def cells(keys: Sequence[int], xs: Sequence[Lines], ys: Sequence[Lines]) -> Iterator[Cell]:
        for X, Y, U, K in product(xs, ys, (u for u in all_x if key[u] <= keys[-1]), keys):
            yield 2 << (key[U] < keys[0]) + (max(key[X], key[Y]) < keys[0]), X, Y, U, mirror(n, leaders[K])

    for keys in cut(range(len(leaders)), 12):
        xs, ys = ([x for x in sets if key[x] <= keys[-1]] for sets in (all_x, all_y))
        yield from (cells(keys, *segments) for segments in product(cut(xs, 35), cut(ys, 35)))


def odd_star_class(n: int, k: int) -> Iterator[Iterator[Cell]]:
    (evens, odds), (_, y_limit, v_limit) = parities(n), sizes(n, k)
    pairs = [[x, mirror(n, x)] for x in subsets(evens, (k + 1) // 2) if number(x) <= number(mirror(n, x))]
    odd = subsets(odds, k // 2)
    y_stars = light_stars(n, evens, pairs, y_limit) if k % 2 else light_stars(n, odds, [[x] for x in odd], y_limit)
    even = [x for star in (y_stars if k % 2 else stars(n, evens, pairs, None)) for x in star]
    bundles: list[list[Lines]] = [[]]
    for star in y_stars:
        if len(bundles[-1]) + len(star) > y_limit:
            bundles.append([])
        bundles[-1] += star

    def cells(xs: list[Lines], ys: list[Lines], part: Sequence[int]) -> Iterator[Cell]:
        for X, Y, U, v in product(xs, ys, odd, part):
            rows, V = Y if k % 2 else X, even[v]
            yield 1 << sum([rows != mirror(n, rows), V != mirror(n, V), even.index(rows) < part[0]]), X, Y, U, V

    for part in cut(range(len(even)), v_limit):
        rows = even[: part[-1] + 1]
        for bundle in bundles:
            xs, ys = (odd, [y for y in bundle if y in rows]) if k % 2 else (rows, bundle)
            if ys:
                yield cells(xs, ys, part)


def even_star_class(n: int, k: int) -> Iterator[Iterator[Cell]]:
    (evens, odds), (x_limit, y_limit, parts) = parities(n), sizes(n, k)

    @cache
    def bracelet(lines: Lines) -> list[Lines]:
        turns = {turn(n, image, by) for image in (lines, mirror(n, lines)) for by in range(n)}
        return sorted((x for x in turns if x <= odds), key=number)

    def dealt(found: list[list[Lines]], limit: int) -> list[list[Lines]]:
        bundles: list[list[Lines]] = [[] for _ in range(-(-sum(map(len, found)) // limit))]
        for star, bundle in zip(found, cycle(bundles + bundles[::-1])):
            bundle += star
        return bundles

    def cells(new: list[list[Lines]], xs: list[Lines], ys: list[Lines], us: list[Lines], part: int) -> Iterator[Cell]:
        V = turn(n, new[0][0], 1)
        turns = [j + all(turn(n, V, by) != mirror(n, V) for by in range(n)) for j in turns_of(n, V)]
        starts = [j for j in turns if j == turns[0] or j - 1 in V] + [turns[-1] + 1]
        start, end = (starts[p * (len(starts) - 1) // parts] for p in (part, part + 1))
        for X, Y, U, j in product(xs, ys, us, range(start, end)):
            doublings = (bracelet(U) not in new) + (bracelet(X) not in new and bracelet(Y) not in new)
            for i in turns_of(n, X):
                rows, columns = (turn(n, X, i), turn(n, Y, i)), (turn(n, U, j), turn(n, V, j))
                yield (len(new) if 2 * k == n else 2) << doublings, *rows, *columns

    every = [bracelet(x) for x in subsets(odds, k // 2) if x == bracelet(x)[0]]
    listed: list[list[Lines]] = []
    for x in (x for star in stars(n, odds, every, x_limit) for x in star if bracelet(x) not in listed):
        new = [bracelet(x)] + [bracelet(odds - x)] * (2 * k == n and bracelet(odds - x) != bracelet(x))
        listed += new
        us = [u for sets in listed for u in sets]
        all_x = dealt(stars(n, odds, listed, x_limit), x_limit)
        all_y = dealt(light_stars(n, evens, [[turn(n, u, 1)] for u in us], y_limit), y_limit)
        yield from (cells(new, xs, ys, us, part) for xs, ys, part in product(all_x, all_y, range(parts)))


def colour_3(n: int, chunk: int) -> int:
    if n < 4 or n % 2 and 13 <= n <= 21:
        return colour_2(n, chunk)
    return sum_of(n, chunk, odd_star_class if n % 2 else small_even_class if 14 <= n <= 20 else even_star_class)[1]


def main() -> None:
    if len(sys.argv) < 2 or not os.path.isfile(sys.argv[1]) or not all(map(str.isdigit, sys.argv[2:])):
        sys.exit(__doc__)
    fields, records = read(sys.argv[1])

    def squares(name: str) -> list[Square]:
        pairs = [square.split(":") for square in fields.get(name, "").split(",") if square]
        return [(int(row) - 1, int(column) - 1) for row, column in pairs]

    def backtrack(chunk: int) -> int:
        if "symmetry" in fields:
            return symmetric(n, fields["symmetry"], chunk)
        return by_prefixes(n, given, blocked, chunk) if blocked or n > 32 else backtrack_1(n, given, chunk)

    n, given, blocked = int(fields["n"]), squares("given"), squares("blocked")
    plans: dict[str, Callable[[int], int]] = {
        "backtrack/1": backtrack,
        "colour/1": lambda chunk: colour_1(n, chunk),
        "colour/2": lambda chunk: colour_2(n, chunk),
        "colour/3": lambda chunk: colour_3(n, chunk),
    }
    agree = True
    for chunk in map(int, sys.argv[2:]) if sys.argv[2:] else sorted(records):
        value = plans[fields["plan"]](chunk)
        print(f"chunk {chunk}: computed {value}, recorded {records.get(chunk)}")
        agree &= value == records.get(chunk)
    sys.exit(0 if agree else 1)


if __name__ == "__main__":
    main()
