"""A slope and an intercept, on lists."""


def squared_error(m, c, xs, ys):
    return sum((y - m * x - c) ** 2 for x, y in zip(xs, ys, strict=True)) / len(xs)


def step_gradient(m, c, xs, ys, rate):
    errors = [m * x + c - y for x, y in zip(xs, ys, strict=True)]
    slope = sum(e * x for e, x in zip(errors, xs, strict=True))
    return m - rate * 2 * slope / len(xs), c - rate * 2 * sum(errors) / len(xs)


def fit_line(xs, ys):
    x_mean, y_mean = sum(xs) / len(xs), sum(ys) / len(ys)
    spread = sum((x - x_mean) ** 2 for x in xs)
    slope = sum((x - x_mean) * (y - y_mean) for x, y in zip(xs, ys, strict=True)) / spread
    intercept = y_mean - slope * x_mean
    return slope, intercept
