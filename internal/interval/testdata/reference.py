"""Print the tightest float64 enclosures of the elementary functions, using mpmath.

    python reference.py > reference.txt
    python reference.py COUNT SEED    # COUNT random points for each function

A row is a function, its arguments and its range. An interval is LO:HI, and a
point is one number.
"""

import math
import random
import sys

from mpmath import mp, mpf

MAX, TINY = sys.float_info.max, 5e-324


def capped(f, limit):
    """Past the limit f stays between the same two floats, and mpmath would lose that."""
    return lambda x: f(max(-limit, min(x, limit)))


exp = capped(mp.exp, 1000)

# name: (function, domain, arguments at which the method or the result changes kind)
REALS = (-MAX, MAX)
EXP_EDGES = [math.log(2) / 2, 37.5, 600, 708.3964185322641, 709.5, 709.782712893384, 745.1332191019411]
TRIG_EDGES = [k * math.pi / 4 for k in (1, 2, 4, 6, 116)] + [1e22, math.ldexp(6381956970095103, 797)]
FUNCTIONS = {
    "sqrt": (mp.sqrt, (0, MAX), [4, 2.25, 2.0**-1060]),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), REALS, [27, 0.125, 2.0**-960]),
    "exp": (exp, REALS, EXP_EDGES),
    "expm1": (capped(mp.expm1, 1000), REALS, EXP_EDGES),
    "log": (mp.log, (TINY, MAX), [0.5**0.5, 2**0.5, 2, math.e]),
    "log1p": (mp.log1p, (-1 + 2.0**-53, MAX), [2.0**-53, 2**0.5 - 1, 1 - 0.5**0.5, 2.0**53]),
    "sin": (mp.sin, REALS, TRIG_EDGES),
    "cos": (mp.cos, REALS, TRIG_EDGES),
    "tan": (mp.tan, REALS, TRIG_EDGES),
    "asin": (mp.asin, (-1, 1), [0.5, 1 - 1e-9]),
    "acos": (mp.acos, (-1, 1), [0.5, 1 - 1e-9]),
    "atan": (mp.atan, REALS, [2**0.5 - 1, 2**0.5 + 1]),
    "sinh": (capped(mp.sinh, 1000), REALS, [0.75, 20, 710.4758600739439]),
    "cosh": (capped(mp.cosh, 1000), REALS, [20, 710.4758600739439]),
    "tanh": (capped(mp.tanh, 500), REALS, [math.log(2) / 4, 19, 300]),
    "erf": (capped(mp.erf, 30), REALS, [0.75, 1.25, 5.9, 6.5]),
    "sigmoid": (lambda x: 1 / (1 + exp(-x)), REALS, [37, 600, 745]),
    "softplus": (lambda x: max(x, 0) + mp.log1p(exp(-abs(x))), REALS, [37, 745]),
    "sinc": (mp.sinc, REALS, [0.75, math.pi, 4.4934094579, 29 * math.pi]),
}
PERIODIC = ("sin", "cos", "tan", "sinc")


def enclose(f, *args):
    """Round f(args) both ways. A value very near a float is settled at 3000 bits."""
    for bits in (200, 3000):
        with mp.workprec(bits):
            value = f(*map(mpf, args))
            if abs(value) > MAX:
                return (MAX, math.inf) if value > 0 else (-math.inf, -MAX)
            near = float(value)
            if abs(value - near) > mp.ldexp(abs(value), 100 - bits):
                other = math.nextafter(near, math.inf if value > near else -math.inf)
                return min(near, other), max(near, other)
    return near, near


def hull(parts):
    return min(p[0] for p in parts), max(p[1] for p in parts)


def turning_values(name, lo, hi):
    """The enclosures at the turning points and poles within [lo, hi]."""
    if name in ("cosh", "sinc") and lo <= 0 <= hi:
        yield 1.0, 1.0
    if name not in PERIODIC:
        return
    with mp.workprec(1300):
        quarters = range(int(mp.ceil(2 * lo / mp.pi)), int(mp.floor(2 * hi / mp.pi)) + 1)
    for k in quarters:
        if name == "tan" and k % 2:
            yield -math.inf, math.inf
        elif (name, k % 2) in (("sin", 1), ("cos", 0)):
            peak = 1.0 if k % 4 < 2 else -1.0
            yield peak, peak
    if name == "sinc":
        for k in range(quarters.start - 1, quarters.stop + 1):
            if k % 2 and abs(k) > 1:
                with mp.workprec(200):
                    guess = k * mp.pi / 2
                    root = mp.findroot(lambda x: mp.cos(x) - mp.sinc(x), guess - 1 / guess)
                if lo <= root <= hi:
                    yield enclose(mp.sinc, root)


def show(name, *intervals):
    print(name, *(repr(lo) if lo == hi else f"{lo!r}:{hi!r}" for lo, hi in intervals))


def show_range(name, lo, hi):
    f, (least, most), _ = FUNCTIONS[name]
    lo, hi = float(lo), float(hi)
    if least <= lo and hi <= most:
        ends = [enclose(f, x) for x in {lo, hi}]
        show(name, (lo, hi), hull(ends + (list(turning_values(name, lo, hi)) if lo < hi else [])))


def random_point(name):
    sign = random.choice((-1, 1))
    if name in PERIODIC and random.random() < 0.3:
        with mp.workprec(200):
            return sign * float(int(10 ** random.uniform(0, 15.5)) * mp.pi / 2)
    return sign * random.choice((
        random.uniform(0, 1),
        random.uniform(0, 2.5),
        random.uniform(0, 7),
        1 + random.uniform(-1, 1) * 2 ** random.uniform(-52, 0),
        2 ** random.uniform(-60, 10),
        2 ** random.uniform(-1074, 1023) if random.random() < 0.6 else random.uniform(0, 750),
    ))


def show_function(name, count):
    _, (least, most), edges = FUNCTIONS[name]
    for x in (0, TINY, -1e-310, 2.0**-1022, 1e-160, -1e-17, 1e-8, -1, 1, 1e5, 1e15, MAX, -MAX, least):
        show_range(name, x, x)
    for edge in [1] + edges:
        for x in (-edge, math.nextafter(edge, 0), edge, math.nextafter(edge, MAX)):
            show_range(name, x, x)
    points = (x for x in iter(lambda: random_point(name), None) if least <= x <= most)
    for _, x in zip(range(count), points):
        show_range(name, x, x)
    for _, x in zip(range(count if name in PERIODIC else count // 6), points):
        if name != "sinc" or abs(x) < 1e15:
            reach = random.choice((1e-9, 0.1, 2, 5))
            show_range(name, x - reach * random.random(), x + reach * random.random())


def show_power(base, exponent):
    def power(x, p):
        return mp.power(x, p) if abs(p * mp.log(x)) < 1000 else exp(p * mp.log(x))

    show("pow", base, exponent, hull([enclose(power, x, p) for x in set(base) for p in set(exponent)]))


def show_powers(count):
    for x in (TINY, 0.1, 1 - 2.0**-53, 1 + 2.0**-52, 2.0, 9.0, MAX):
        for p in (-1e300, -1074.0, -1.5, TINY, 1 / 3, 0.5, 3.0, 1024.0, 1e18):
            show_power((x, x), (p, p))
    for _ in range(2 * count):
        x = abs(random_point("pow"))
        huge = random.uniform(-750, 715) / (math.log(x) or 1)
        p = random.choice((random.uniform(-4, 4), random.uniform(-100, 100), random.randint(-20, 20) / 2, huge))
        show_power((x, x), (p, p))
    for _ in range(count // 2):
        show_power(sorted(random.uniform(0, 3) for _ in "ab"), sorted(random.uniform(-4, 4) for _ in "ab"))


def main(count=45, seed=1):
    random.seed(seed)
    for name, constant in (("pi", mp.pi), ("e", mp.e), ("ln2", mp.ln2)):
        show(name, enclose(lambda: +constant))
    for name in FUNCTIONS:
        show_function(name, count)
    show_powers(count)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
