"""Fits the built-in trees on events in memory, or on draws from more than fit there."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..boosting.loop import Report, Round
from ..boosting.prefetch import prefetched
from ..errors import InputError
from ..labelled import Labelled
from ..splits import fold_numbers
from .design import chosen_design, designs, is_oblique_better, pilot_losses
from .ensemble import TreeEnsemble
from .options import TreeOptions
from .pool import Pool
from .recipe import EFFORTS, SMALL, choose_recipe, pool_size
from .selection import Selection, Selector
from .training import Design, best_size, train

MOST_CLASSES = 255
_FOLDS = 5
#: A small table is tried on folds until about this many events have been held out.
_HELD_OUT_IN_TRIALS = 2_500
_MOST_HELD_OUT = 20_000
_VALUES_PER_DRAW = 4_000_000
_MEMBERS_PER_DRAW = 40


def _seen_classes(events: Labelled) -> np.ndarray:
    seen = events.class_weights() > 0
    if not 2 <= seen.sum() <= MOST_CLASSES:
        raise InputError(
            f"The built-in trees take 2 to {MOST_CLASSES} classes, but the events with a "
            f"positive weight have {seen.sum():,} class{'es' * (seen.sum() != 1).item()}."
        )
    return seen


def _only(events: Labelled, seen: np.ndarray) -> Labelled:
    """The events with the seen classes numbered from 0. Those of other classes weigh nothing."""
    if seen.all():
        return events
    y = np.maximum(np.cumsum(seen) - 1, 0).astype(events.y.dtype)[events.y]
    weights, known = events.weights, seen[events.y]
    if not known.all():
        weights = known * (1.0 if weights is None else weights)
    return replace(events, y=y, n_classes=int(seen.sum()), weights=weights)


def fit_trees(events: Labelled, options: TreeOptions, report: Report | None = None) -> TreeEnsemble:
    """Boost the built-in trees on events in memory. ``report`` hears the learning curve."""
    seen = _seen_classes(events)
    selector = Selector(_only(events, seen), options.rescale_label_priors)
    fit = _fit_small if selector.counts.sum() < SMALL else _fit_large
    return fit(selector, seen, options, report)


def _fit_large(
    selector: Selector, seen: np.ndarray, options: TreeOptions, report: Report | None
) -> TreeEnsemble:
    """Hold a few events out, and train on a pool of as many others as the effort allows."""
    events, seed = selector.events, options.seed
    most = pool_size(options, events.X, events.n_classes)
    n_held = min(selector.counts.sum() / 20, most / 25, _MOST_HELD_OUT)
    rows, held = selector.select(most, n_held, seed)
    if events.groups is not None and (
        len(held) > len(events) / 3 or len(np.unique(events.y[rows.rows])) < events.n_classes
    ):
        n_held = 0  # The groups are too few to spare one.
        rows, held = selector.select(most, n_held, seed)
    sample, _ = selector.select(EFFORTS[options.effort].sample, n_held, seed)
    held = held.thinned(2 * _MOST_HELD_OUT)
    candidates = designs(events, rows, sample, options)
    design = chosen_design(candidates, selector.priors, events, held, options, small=False)
    del candidates
    pool = Pool.of(events, rows, design.encoder, learnt=True)
    held_out = Pool.of(events, held, design.encoder, learnt=False) if len(held) else None
    recipe = choose_recipe(options, np.bincount(pool.y), design.encoder, small=False)
    trees, curve = train(
        design, recipe, selector.priors, lambda: pool, held_out,
        seed=seed, members=options.iterations, report=report,
    )  # fmt: skip
    if held_out and not options.iterations:
        trees = trees.first(best_size([curve]))
    return TreeEnsemble(design.encoder, trees, seen, len(rows), curve)


def _trial_folds(events: Labelled, rows: np.ndarray, seed: int) -> list[np.ndarray]:
    """Masks of the rows to hold out in turn, each of which leaves two classes to train on."""
    y, groups = events.y[rows], None if events.groups is None else events.groups[rows]
    n_folds = min(_FOLDS, len(rows if groups is None else np.unique(groups)))
    if n_folds < 2:
        return []
    folds = fold_numbers(y, groups, n_folds, seed)
    masks = [held for held in folds == np.arange(n_folds)[:, None] if np.ptp(y[~held])]
    return masks[: -(-_HELD_OUT_IN_TRIALS * n_folds // len(rows))]


def _fit_small(
    selector: Selector, seen: np.ndarray, options: TreeOptions, report: Report | None
) -> TreeEnsemble:
    """Find the number of members on folds, then fit on all events."""
    events, seed = selector.events, options.seed
    everything, _ = selector.select(SMALL, 0, seed)

    priors, trials = selector.priors, []
    for mask in _trial_folds(events, everything.rows, seed):
        rows, held = (selector.weighed(everything.rows[part]) for part in (~mask, mask))
        trials.append((designs(events, rows, rows, options), held))
    losses = (pilot_losses(found, priors, events, held, seed) for found, held in trials)
    n_held = sum(len(held) for _, held in trials)
    choice = -1 if is_oblique_better(sum(losses, np.zeros(2)), n_held, small=True) else 0
    final = designs(events, everything, everything, options)[choice]
    recipe = choose_recipe(options, selector.counts, final[0].encoder, small=True)
    curves: list[list[Round]] = []

    def show_first(point: Round) -> None:
        """Only the first trial is shown, but the user may cancel any."""
        if report:
            report(curves[0][-1] if curves else point)

    def run(design: Design, pool: Pool, held: Selection | None, members: int | None) -> tuple:
        held_out = Pool.of(events, held, design.encoder, learnt=False) if held else None
        return train(
            design, recipe, priors, lambda: pool, held_out,
            seed=seed, members=members, report=show_first,
        )  # fmt: skip

    for found, held in trials[: 1 if options.iterations else None]:
        curves.append(run(*found[choice], held, options.iterations)[1])
    members = options.iterations or (round(1.1 * best_size(curves)) if curves else 50)
    trees, _ = run(*final, None, members)
    return TreeEnsemble(final[0].encoder, trees, seen, len(everything), curves[0] if curves else [])


def fit_trees_on_draws(
    draw: Callable[[int, int], Labelled],
    validation: Labelled,
    available: int,
    options: TreeOptions,
    working_set_size: int | None = None,
    interval: int | None = None,
    report: Report | None = None,
) -> TreeEnsemble:
    """Boost on ``draw(number, size)``, drawing anew every ``interval`` members.

    The weights of a draw must give the classes their wanted shares. ``available`` is the
    number of events that it draws from.
    """
    seed, rescale = options.seed, options.rescale_label_priors
    by_memory = max(20_000, _VALUES_PER_DRAW // max(12, len(validation.categories)))
    size = working_set_size or min(2 * available, EFFORTS[options.effort].pool, by_memory)
    interval = interval or _MEMBERS_PER_DRAW
    first = draw(0, size)
    seen = _seen_classes(first)

    def whole(events: Labelled) -> tuple[Labelled, Selection]:
        selector = Selector(_only(events, seen), rescale)
        return selector.events, selector.select(len(events), 0, seed)[0]

    selector, judges = Selector(_only(first, seen), rescale), whole(validation)
    priors, (sample, _) = selector.priors, selector.select(EFFORTS[options.effort].sample, 0, seed)
    first, (rows, _) = selector.events, selector.select(len(first), 0, seed)
    small, candidates = min(size, available) < SMALL, designs(first, rows, sample, options)
    design = chosen_design(candidates, priors, *judges, options, small=small)
    pools = [Pool.of(first, rows, design.encoder, learnt=True)]
    del first, rows, selector, candidates

    def coded(number: int) -> Pool:
        if not number:
            return pools.pop()
        return Pool.of(*whole(draw(number, size)), design.encoder, learnt=False)

    recipe = choose_recipe(options, np.bincount(pools[0].y), design.encoder, small=small)
    held_out = Pool.of(*judges, design.encoder, learnt=False)
    n_draws = -(-(options.iterations or recipe.members) // interval)
    with prefetched(coded, n_draws) as provide:
        trees, curve = train(
            design, recipe, priors, provide, held_out,
            seed=seed, members=options.iterations, interval=interval, report=report,
        )  # fmt: skip
    if not options.iterations:
        trees = trees.first(best_size([curve]))
    drawn = size * -(-trees.size // interval)
    return TreeEnsemble(design.encoder, trees, seen, min(drawn, available), curve)
