#!/usr/bin/env python3
"""Recompute a journal's chunks from docs/journal.md and docs/plans.md alone, with none of the program's code.

    recompute.py JOURNAL [CHUNK...]

It is written to be read beside those pages, and it is slow: one chunk of n = 17 can take twenty seconds.
"""

import os
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, cycle, islice, pairwise, permutations, product
from typing import NamedTuple, TypeVar

T = TypeVar("T")
Square = tuple[int, int]
Lines = frozenset[int]
Orbit = list[Lines]


# Reading a journal.


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def hidden_scopes(lines: list[list[str]]) -> set[tuple[str, ...]]:
    """Return each (run,) and (run, chunk) whose records an old drop hides."""
    states = defaultdict[tuple[str, ...], list[tuple[int, bool]]](list)  # Each state is (generation, is_new).
    for kind, *tokens in lines:
        if kind in ("drop", "undrop") and len(tokens) >= 3:
            run, what, generation = tokens[:3]
            states[(run,) if what == "run" else (run, what)].append((int(generation), True))
        elif kind == "drop":
            states[tuple(tokens)].append((1, False))
        elif kind in ("undo", "redo"):
            states[tuple(tokens[1:])].append((int(tokens[0]), False))
    latest = {scope: max(found) for scope, found in states.items()}
    return {scope for scope, (generation, is_new) in latest.items() if generation % 2 == 1 and not is_new}


def read(path: str) -> tuple[dict[str, str], dict[int, int]]:
    """Return the header's fields, and the most common value of each chunk that has a valid record."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        lines = [line.strip().rpartition(" ") for line in file if line.strip()]
    header, _, header_checksum = lines[0] if lines else ("", "", "")
    if not header.startswith(("queens-journal 1 ", "queens-journal 2 ")) or header_checksum != checksum(header):
        sys.exit(f"{path} is not a journal of format 1 or 2")
    fields = header.split(" ", 2)[2]
    headers = [f"queens-journal {version} {fields}" for version in (1, 2)]
    valid = [
        body.removeprefix("audit ").split()
        for body, _, claimed in lines[1:]
        if any(claimed == checksum(f"{either}\n{body}") for either in headers)
    ]

    hidden = hidden_scopes(valid)
    values = defaultdict[int, Counter[int]](Counter)
    for tokens in valid:
        if tokens[0].isdigit():
            chunk, value = tokens[:2]
            run = tokens[4] if len(tokens) > 4 else "000000000000"
            if (run,) not in hidden and (run, chunk) not in hidden:
                values[int(chunk)][int(value)] += 1
    records = {chunk: found.most_common(1)[0][0] for chunk, found in values.items()}
    return dict(field.split("=") for field in fields.split()), records


# Plan backtrack/1.


def attacks(a: Square, b: Square) -> bool:
    return a[0] == b[0] or a[1] == b[1] or abs(a[0] - b[0]) == abs(a[1] - b[1])


def non_attacking(queens: Iterable[Square]) -> bool:
    return not any(attacks(a, b) for a, b in combinations(queens, 2))


def is_safe(square: Square, queens: Iterable[Square]) -> bool:
    return not any(attacks(square, queen) for queen in queens)


def free_rows(n: int, queens: Iterable[Square]) -> list[int]:
    return sorted(set(range(n)) - {row for row, _ in queens})


def backtrack_1(n: int, given: list[Square], chunk: int) -> int:
    """Return a chunk's value on a board of at most n = 32 that has no blocked squares."""

    def completions(queens: list[Square], rows: list[int], digits: list[int]) -> int:
        if not rows:
            return 1
        columns = range(digits[0], n, 8) if digits else range(n)
        squares = [(rows[0], column) for column in columns if is_safe((rows[0], column), queens)]
        return sum(completions(queens + [square], rows[1:], digits[1:]) for square in squares)

    free = free_rows(n, given)
    f = len(free)
    pairs = product(range(n), repeat=2) if f >= 2 else []
    prefixes = [(x, y) for x, y in pairs if non_attacking(given + [(free[0], x), (free[1], y)])]
    weight = 1
    if all(2 * column + 1 == n for _, column in given):
        prefixes = [(x, y) for x, y in prefixes if (x, y) < (n - 1 - x, n - 1 - y)]
        weight = 2
    if not prefixes:
        return completions(given, free, []) if non_attacking(given) else 0

    c = 0 if f <= 17 else 1 if f <= 19 else 2 if f <= 22 else f - 20
    x, y = prefixes[chunk // 8**c]
    digits = [chunk // 8**place % 8 for place in reversed(range(c))]
    return weight * completions(given + [(free[0], x), (free[1], y)], free[2:], digits)


def backtrack_1_by_prefixes(n: int, given: list[Square], blocked: list[Square], chunk: int) -> int:
    """Return a chunk's value on a board that has blocked squares, or is larger than n = 32."""
    if not non_attacking(given) or set(given) & set(blocked):
        return 0
    free = free_rows(n, given)

    def extend(prefixes: list[list[Square]], row: int) -> list[list[Square]]:
        squares = [(row, column) for column in range(n) if (row, column) not in blocked]
        return [queens + [square] for queens in prefixes for square in squares if is_safe(square, given + queens)]

    e = min(max(len(free) - 6, 0), 14)
    prefixes: list[list[Square]] = [[]]
    d = 0
    while d < len(free) and len(prefixes) < 2**e:
        prefixes = extend(prefixes, free[d])
        d += 1
    solutions = prefixes[chunk : chunk + 1]
    for row in free[d:]:
        solutions = extend(solutions, row)
    return len(solutions)


def backtrack_1_symmetric(n: int, symmetry: str, chunk: int) -> int:
    """Return a chunk's value in a count of the solutions that a rotation leaves unchanged."""

    def orbit(row: int, column: int) -> set[Square]:
        half = {(row, column), (n - 1 - row, n - 1 - column)}
        return half if symmetry == "half-turn" else half | {(c, n - 1 - r) for r, c in half}

    def completions(queens: set[Square]) -> int:
        if not non_attacking(queens):
            return 0
        free = free_rows(n, queens)
        return sum(completions(queens | orbit(free[0], column)) for column in range(n)) if free else 1

    h = n // 2
    d = min(h, 1 if symmetry == "quarter-turn" else 2 if n < 26 else 3)
    queens = {(h, h)} if n % 2 else set()
    for j in range(d):
        chunk, column = divmod(chunk, h if j == 0 else n)
        queens |= orbit(h - 1 - j, column)
    return (2 if n >= 2 else 1) * completions(queens)


# Definitions that the colour plans share.


def parities(n: int) -> tuple[Lines, Lines]:
    """Return the even lines and the odd lines."""
    return frozenset(range(0, n, 2)), frozenset(range(1, n, 2))


def bits(lines: Lines) -> int:
    return sum(1 << x for x in lines)


def subsets(lines: Lines, size: int) -> list[Lines]:
    return sorted(map(frozenset, combinations(lines, size)), key=bits)


def mirror(n: int, lines: Lines) -> Lines:
    return frozenset(n - 1 - x for x in lines)


def complement(n: int, lines: Lines) -> Lines:
    """Return the other lines of the same parity. The set must not be empty."""
    evens, odds = parities(n)
    return (evens if lines <= evens else odds) - lines


def images(n: int, lines: Lines) -> int:
    return 1 if lines == mirror(n, lines) else 2


def moment(n: int, lines: Lines) -> int:
    return sum((2 * x + 1 - n) ** 2 for x in lines)


def by_moment(n: int, sets: Iterable[Lines]) -> list[Lines]:
    return sorted(sets, key=lambda lines: (moment(n, lines), bits(lines)))


def passes_moment_bound(n: int, k: int) -> bool:
    return 2 * (k**3 - k + (n - k) ** 3 - (n - k)) <= n**3 - n


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def split(items: Sequence[T], limit: int, alignment: int = 1) -> list[Sequence[T]]:
    p = ceil_div(len(items), limit)
    starts = [alignment * (j * ceil_div(len(items), alignment) // p) for j in range(p + 1)]
    return [items[start:end] for start, end in pairwise(starts)]


def doubled_if(condition: bool) -> int:
    return 2 if condition else 1


@cache
def placements(rows: Lines, columns: Lines) -> list[int]:
    """Return the diagonals, as bits, of each way to put non-attacking queens on these rows and columns."""
    boards = (list(zip(sorted(rows), order)) for order in permutations(columns))
    return [sum(1 << (r + c) | 1 << (100 + r - c) for r, c in queens) for queens in boards if non_attacking(queens)]


def ways(rows: Lines, columns: Lines, other_rows: Lines, other_columns: Lines) -> int:
    """Return the ways of one colour, given the lines of its two sub-lattices."""
    return sum(a & b == 0 for a in placements(rows, columns) for b in placements(other_rows, other_columns))


# Plan colour/1.


def colour_1_chunks(n: int) -> Iterator[tuple[int, list[Sequence[tuple[int, Lines]]]]]:
    """Yield each chunk in order, as the position s and its lists of (position, set) for A, B, C and D."""
    evens, odds = parities(n)
    c_limit = 128 if n <= 27 else 512
    d_limit = 256 if n <= 22 else 1024 if n == 25 else 512 if n <= 27 else 2048
    for b in range(n // 2 + 1):
        k = 2 * b + n % 2
        if (n % 2 == 0 and 2 * k < n) or (n != 2 and not passes_moment_bound(n, k)):
            continue
        is_balanced = 2 * k == n > 0
        sets = by_moment(n, subsets(evens, b + n % 2))
        if n % 2:
            sets = [S for S in sets if bits(S) <= bits(mirror(n, S))]
        elif is_balanced:
            firsts = [S for S in sets if by_moment(n, [S, evens - S])[0] == S]
            sets = [either for S in firsts for either in (S, evens - S)]
        even = list(enumerate(sets))
        odd = list(enumerate(by_moment(n, subsets(odds, b)) if n % 2 else [mirror(n, S) for S in sets]))

        m = max(1, (len(even) + 8) // 16)
        ends = [len(even) - 16 * (m - 1 - j) for j in range(m)]
        for s, e in pairwise([0, *ends]):
            all_d = odd if n % 2 else odd[:e]
            all_b = all_d[::2] if is_balanced else all_d
            for cs, ds, bs in product(split(even[:e], c_limit, 32), split(all_d, d_limit), split(all_b, 16)):
                yield s, [even[s:e], bs, cs, ds]


def colour_1(n: int, chunk: int) -> int:
    evens, odds = parities(n)
    s, lists = next(islice(colour_1_chunks(n), chunk, None))
    total = 0
    for (_, A), (b, B), (c, C), (d, D) in product(*lists):
        if n % 2:
            weight = images(n, A) * images(n, C) * doubled_if(c < s)
        else:
            weight = doubled_if(n > 0) * doubled_if(b < s) * doubled_if(c < s and d < s)
        total += weight * ways(A, C, B, D) * ways(evens - A, odds - D, odds - B, evens - C)
    return total


# Definitions that colour/2 and colour/3 share.


class Cell(NamedTuple):
    """A weighted cell. The heavy colour has the rows X with the columns U, and the rows Y with the columns V."""

    weight: int
    X: Lines
    Y: Lines
    U: Lines
    V: Lines


Chunk = Iterator[Cell]


def shift(n: int, lines: Lines, i: int) -> Lines:
    return frozenset((x - i) % n for x in lines)


def shift_cell(n: int, cell: Cell, i: int, j: int) -> Cell:
    """Shift a cell's rows by i and its columns by j."""
    return Cell(cell.weight, shift(n, cell.X, i), shift(n, cell.Y, i), shift(n, cell.U, j), shift(n, cell.V, j))


def period(n: int, lines: Lines) -> int:
    return min(i for i in range(1, n + 1) if shift(n, lines, i) == lines)


def shifts(n: int, lines: Lines) -> range:
    q = period(n, lines)
    axes = [s for s in range(q) if shift(n, lines, s) == mirror(n, shift(n, lines, s - 1))]
    return range(axes[0], axes[0] + q // 2) if axes else range(q)


@cache
def bracelet(n: int, lines: Lines) -> Orbit:
    every_image = {shift(n, image, i) for image in (lines, mirror(n, lines)) for i in range(n)}
    return sorted((S for S in every_image if S <= parities(n)[1]), key=bits)


def bracelets(n: int, size: int) -> list[Orbit]:
    return [bracelet(n, S) for S in subsets(parities(n)[1], size) if S == bracelet(n, S)[0]]


def mirror_pairs(n: int, size: int) -> list[Orbit]:
    return [[S, mirror(n, S)] for S in subsets(parities(n)[0], size) if bits(S) <= bits(mirror(n, S))]


def singletons(sets: Iterable[Lines]) -> list[Orbit]:
    return [[S] for S in sets]


def greedy_cover(orbits: list[Orbit], candidates: list[Lines], limit: int | None) -> list[list[Lines]]:
    """Choose one set from each orbit, in groups of sets that contain the same candidate."""

    def covered_by(H: Lines) -> list[Orbit]:
        return [orbit for orbit in orbits if any(H <= S for S in orbit)]

    groups = []
    while orbits:
        H = max(candidates, key=lambda H: len(covered_by(H)))  # Of several equal ones, max takes the first.
        least = [min((S for S in orbit if H <= S), key=bits) for orbit in covered_by(H)]
        group = sorted(least, key=bits)[:limit]
        groups.append(group)
        orbits = [orbit for orbit in orbits if not any(S in group for S in orbit)]
    return groups


def concatenate(groups: Iterable[list[Lines]]) -> list[Lines]:
    return [S for group in groups for S in group]


def complements(lines: Lines, lists: list[list[Lines]]) -> list[list[Lines]]:
    return [[lines - S for S in sets] for sets in lists]


def cover_order(n: int, lines: Lines, orbits: list[Orbit], required: Lines = frozenset()) -> list[Lines]:
    s = len(orbits[0][0])
    candidates = [H for H in by_moment(n, subsets(lines, max(s - 3, min(s, 1)))) if required <= H]
    return concatenate(greedy_cover(orbits, candidates, None))


def light_cover_order(n: int, lines: Lines, orbits: list[Orbit]) -> list[Lines]:
    return [lines - S for S in cover_order(n, lines, complements(lines, orbits))]


def odd_chunk(n: int, k: int, even: list[Lines], xs: Sequence[Lines], ys: Sequence[Lines], vs: Sequence[int]) -> Chunk:
    """Yield the cells of a chunk of an odd board, whose sets V are at the positions `vs` of the list `even`."""
    for X, Y, U, v in product(xs, ys, subsets(parities(n)[1], k // 2), vs):
        R = Y if k % 2 else X
        yield Cell(images(n, R) * images(n, even[v]) * doubled_if(even.index(R) < vs[0]), X, Y, U, even[v])


def find_chunk(n: int, number: int, chunks_of_class: Callable[[int, int], Iterator[Chunk]]) -> tuple[int, Chunk]:
    """Return the number of heavy queens in the chunk with this number, and its cells."""
    classes = [k for k in range(ceil_div(n, 2), n + 1) if (n % 2 or k % 2 == 0) and passes_moment_bound(n, k)]
    chunks = ((k, chunk) for k in classes for chunk in chunks_of_class(n, k))
    return next(islice(chunks, number, None))


def weighted_sum(n: int, chunk: Chunk) -> int:
    total = 0
    for weight, X, Y, U, V in chunk:
        light = ways(complement(n, Y), complement(n, U), complement(n, X), complement(n, V))
        total += weight * ways(X, U, Y, V) * light
    return total


# Plan colour/2.


def colour_2_limits(n: int, k: int) -> tuple[int, int, int]:
    """Return x_limit, y_limit, and then v_limit for odd n or arc_limit for even n."""
    if n <= 12:
        return 2, 5, 3
    if n % 2:
        x_limit = 64 if n in (25, 27) or (n == 29 and k <= 17) else 32
        return x_limit, 16 if n == 31 else 32, 16
    if n <= 20:
        return 32, 128, 20
    by_greatest_k = {
        22: {12: (32, 32, 8), 14: (32, 32, 4), n: (32, 32, 1)},
        24: {12: (40, 24, 26), 14: (40, 32, 9), n: (40, 32, 5)},
        26: {14: (40, 24, 26), 16: (64, 32, 4), n: (40, 32, 5)},
        28: {14: (20, 12, 10), 16: (42, 12, 2), n: (40, 14, 1)},
        30: {16: (20, 8, 8), 20: (24, 12, 2), n: (16, 8, 1)},
        32: {18: (16, 8, 8), n: (16, 12, 1)},
    }[n]
    return next(limits for greatest_k, limits in by_greatest_k.items() if k <= greatest_k)


def colour_2_odd(n: int, k: int) -> Iterator[Chunk]:
    evens, odds = parities(n)
    x_limit, y_limit, v_limit = colour_2_limits(n, k)
    even_orbits = mirror_pairs(n, ceil_div(k, 2))
    odd_orbits = singletons(subsets(odds, k // 2))
    if k % 2:
        even, odd = light_cover_order(n, evens, even_orbits), cover_order(n, odds, odd_orbits)
    else:
        even, odd = cover_order(n, evens, even_orbits), light_cover_order(n, odds, odd_orbits)

    for vs in split(range(len(even)), v_limit):
        even_rows = even[: vs[-1] + 1]
        all_x, all_y = (odd, even_rows) if k % 2 else (even_rows, odd)
        for xs, ys in product(split(all_x, x_limit), split(all_y, y_limit)):
            yield odd_chunk(n, k, even, xs, ys, vs)


def colour_2_even(n: int, k: int) -> Iterator[Chunk]:
    evens, odds = parities(n)
    x_limit, y_limit, arc_limit = colour_2_limits(n, k)

    # The symmetries of the columns.
    G: list[Callable[[Lines], Lines]] = [lambda S: S, lambda S: mirror(n, S)]
    if 2 * k == n:
        G += [lambda S: complement(n, S), lambda S: complement(n, mirror(n, S))]

    @cache
    def canonical(S: Lines) -> int:
        return min(bits(shift(n, S, i)) for i in range(n) if shift(n, S, i) <= evens)

    @cache
    def rank(S: Lines) -> int:
        return min(canonical(g(S)) for g in G)

    def chunk(V: Lines, xs: Sequence[Lines], ys: Sequence[Lines], arc: Sequence[int]) -> Chunk:
        K = rank(V)
        stabiliser = [g for g in G if canonical(g(V)) == K]
        for U in subsets(odds, k // 2):
            u_images = [canonical(g(U)) for g in stabiliser]
            if rank(U) > K or min(u_images) < canonical(U):
                continue
            orbit_size = len(G) // u_images.count(canonical(U))
            for X, Y in product(xs, ys):
                weight = orbit_size * doubled_if(rank(U) < K) * doubled_if(rank(X) < K and rank(Y) < K)
                for i, j in product(shifts(n, X), range(period(n, V))):
                    if min(row for row in X | Y if row >= i) in arc:
                        yield shift_cell(n, Cell(weight, X, Y, U, V), i, j)

    x_list = cover_order(n, odds, bracelets(n, k // 2), required=frozenset([n - 1]))
    y_list = light_cover_order(n, evens, singletons(subsets(evens, k // 2)))
    for V in subsets(evens, k // 2):
        if bits(V) == rank(V):
            all_x = [X for X in x_list if rank(X) <= rank(V)]
            all_y = [Y for Y in y_list if rank(Y) <= rank(V)]
            for xs, ys, arc in product(split(all_x, x_limit), split(all_y, y_limit), split(range(n), arc_limit)):
                yield chunk(V, xs, ys, arc)


def colour_2(n: int, number: int) -> int:
    if n < 4:
        return backtrack_1(n, [], 0)
    k, chunk = find_chunk(n, number, colour_2_odd if n % 2 else colour_2_even)
    return weighted_sum(n, chunk) // (2 if 2 * k == n else 1)


# Plan colour/3.


def stars(lines: Lines, orbits: list[Orbit], limit: int | None) -> list[list[Lines]]:
    s = len(orbits[0][0])
    if s < 2:
        return [orbit[:1] for orbit in orbits]
    middle = sum(lines) / len(lines)
    hubs = sorted(subsets(lines, s - 2), key=lambda hub: (sum((x - middle) ** 2 for x in hub), bits(hub)))
    return greedy_cover(orbits, hubs, limit)


def light_stars(lines: Lines, orbits: list[Orbit], limit: int) -> list[list[Lines]]:
    return complements(lines, stars(lines, complements(lines, orbits), limit))


def next_fit_bins(groups: list[list[Lines]], limit: int) -> list[list[Lines]]:
    bins: list[list[Lines]] = [[]]
    for star in groups:
        if len(bins[-1]) + len(star) > limit:
            bins.append([])
        bins[-1] += star
    return bins


def snake_bins(groups: list[list[Lines]], limit: int) -> list[list[Lines]]:
    p = ceil_div(sum(map(len, groups)), limit)
    bins: list[list[Lines]] = [[] for _ in range(p)]
    for star, index in zip(groups, cycle([*range(p), *reversed(range(p))])):
        bins[index] += star
    return bins


def colour_3_odd(n: int, k: int) -> Iterator[Chunk]:
    evens, odds = parities(n)
    y_limit, v_limit = (5, 2) if n <= 11 else {23: (48, 8), 25: (48, 3), 27: (45, 1), 29: (45, 1), 31: (32, 1)}[n]
    even_orbits = mirror_pairs(n, ceil_div(k, 2))
    odd = subsets(odds, k // 2)
    if k % 2:
        y_stars = light_stars(evens, even_orbits, y_limit)
        even = concatenate(y_stars)
    else:
        y_stars = light_stars(odds, singletons(odd), y_limit)
        even = concatenate(stars(evens, even_orbits, None))

    for vs in split(range(len(even)), v_limit):
        even_rows = even[: vs[-1] + 1]
        for y_bin in next_fit_bins(y_stars, y_limit):
            xs, ys = (odd, [Y for Y in y_bin if Y in even_rows]) if k % 2 else (even_rows, y_bin)
            if ys:
                yield odd_chunk(n, k, even, xs, ys, vs)


def colour_3_even_limits(n: int, k: int) -> tuple[int, int, int]:
    """Return x_limit, y_limit and parts."""
    if n <= 12:
        return 3, 5, 2
    if (n, k) == (26, 14):
        return 32, 32, 1
    if n <= 26 or (n, k) == (28, 14):
        return 32, 16, 1
    return 32, 16, 2 if n <= 30 else 8


def column_shifts(n: int, V: Lines, parts: int) -> list[range]:
    J = shifts(n, V)
    if all(shift(n, V, j) != mirror(n, V) for j in range(n)):
        J = range(J.start + 1, J.stop + 1)
    boundaries = [j for j in J if j == J.start or j - 1 in V]
    t = len(boundaries)
    boundaries.append(J.stop)
    return [range(boundaries[p * t // parts], boundaries[(p + 1) * t // parts]) for p in range(parts)]


def colour_3_even(n: int, k: int) -> Iterator[Chunk]:
    evens, odds = parities(n)
    x_limit, y_limit, parts = colour_3_even_limits(n, k)

    ranked: list[list[Orbit]] = []  # The bracelets of each rank.
    for S in concatenate(stars(odds, bracelets(n, k // 2), x_limit)):
        if not any(bracelet(n, S) in of_one_rank for of_one_rank in ranked):
            ranked.append([bracelet(n, S)])
            if 2 * k == n and bracelet(n, odds - S) != bracelet(n, S):
                ranked[-1].append(bracelet(n, odds - S))

    @cache
    def rank(S: Lines) -> int:
        return next(K for K, of_one_rank in enumerate(ranked) if bracelet(n, S) in of_one_rank)

    def chunk(K: int, xs: list[Lines], ys: list[Lines], us: list[Lines], V: Lines, js: range) -> Chunk:
        v_weight = len(ranked[K]) if 2 * k == n else 2
        for X, Y, U in product(xs, ys, us):
            weight = v_weight * doubled_if(rank(U) < K) * doubled_if(rank(X) < K and rank(Y) < K)
            for i, j in product(shifts(n, X), js):
                yield shift_cell(n, Cell(weight, X, Y, U, V), i, j)

    for K in range(len(ranked)):
        V = shift(n, ranked[K][0][0], 1)
        orbits = [orbit for of_one_rank in ranked[: K + 1] for orbit in of_one_rank]
        us = concatenate(orbits)
        x_bins = snake_bins(stars(odds, orbits, x_limit), x_limit)
        y_bins = snake_bins(light_stars(evens, singletons(shift(n, U, 1) for U in us), y_limit), y_limit)
        for xs, ys, js in product(x_bins, y_bins, column_shifts(n, V, parts)):
            yield chunk(K, xs, ys, us, V, js)


def colour_3_small_even(n: int, k: int) -> Iterator[Chunk]:
    evens, odds = parities(n)
    x_list = cover_order(n, odds, singletons(subsets(odds, k // 2)))
    y_list = light_cover_order(n, evens, singletons(subsets(evens, k // 2)))

    rank: dict[Lines, int] = {}
    v_list: list[Lines] = []
    for S in x_list:
        if S not in rank:
            for image in (S, mirror(n, S), odds - S, mirror(n, odds - S)):
                rank[image] = len(v_list)
            v_list.append(mirror(n, S))

    def chunk(xs: Sequence[Lines], ys: Sequence[Lines], us: list[Lines], ranks: Sequence[int]) -> Chunk:
        s = ranks[0]
        for X, Y, U, K in product(xs, ys, us, ranks):
            yield Cell(2 * doubled_if(rank[U] < s) * doubled_if(rank[X] < s and rank[Y] < s), X, Y, U, v_list[K])

    for ranks in split(range(len(v_list)), 12):
        all_x = [X for X in x_list if rank[X] <= ranks[-1]]
        all_y = [Y for Y in y_list if rank[Y] <= ranks[-1]]
        for xs, ys in product(split(all_x, 35), split(all_y, 35)):
            yield chunk(xs, ys, all_x, ranks)


def colour_3(n: int, number: int) -> int:
    if n < 4 or (n % 2 and 13 <= n <= 21):
        return colour_2(n, number)
    chunks_of_class = colour_3_odd if n % 2 else colour_3_small_even if 14 <= n <= 20 else colour_3_even
    _, chunk = find_chunk(n, number, chunks_of_class)
    return weighted_sum(n, chunk)


# The command.


def squares(text: str) -> list[Square]:
    """Parse a header's list of squares, which count from 1."""
    pairs = [square.split(":") for square in text.split(",") if square]
    return [(int(row) - 1, int(column) - 1) for row, column in pairs]


def recompute(header: dict[str, str], chunk: int) -> int:
    n = int(header["n"])
    if header["plan"] != "backtrack/1":
        return {"colour/1": colour_1, "colour/2": colour_2, "colour/3": colour_3}[header["plan"]](n, chunk)
    if "symmetry" in header:
        return backtrack_1_symmetric(n, header["symmetry"], chunk)
    given = squares(header.get("given", ""))
    blocked = squares(header.get("blocked", ""))
    if blocked or n > 32:
        return backtrack_1_by_prefixes(n, given, blocked, chunk)
    return backtrack_1(n, given, chunk)


def main() -> None:
    if len(sys.argv) < 2 or not os.path.isfile(sys.argv[1]) or not all(map(str.isdigit, sys.argv[2:])):
        sys.exit(__doc__)
    header, records = read(sys.argv[1])
    chunks = [int(chunk) for chunk in sys.argv[2:]] or sorted(records)
    if any(chunk >= int(header["chunks"]) for chunk in chunks):
        sys.exit(f"the chunks of this journal are numbered from 0 to {int(header['chunks']) - 1}")
    all_agree = True
    for chunk in chunks:
        value = recompute(header, chunk)
        print(f"chunk {chunk}: computed {value}, recorded {records.get(chunk)}")
        all_agree &= value == records.get(chunk)
    sys.exit(0 if all_agree else 1)


if __name__ == "__main__":
    main()
