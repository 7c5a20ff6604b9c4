"""Holding rows out: the folds of a cross-validation.

Both functions number each row's fold from 0, and leave no number out. There are fewer folds than
asked for if there are too few rows or groups, so loop over ``range(folds.max() + 1)``.
"""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.inputs.views import Array


def assign_folds(
    labels: Array, groups: Array | None, count: int, seed: int | np.random.Generator = 0
) -> Array:
    """Deal the rows into random folds that each hold their share of every class.

    Unlike scikit-learn's splitters, this accepts classes with fewer rows than there are folds.

    Parameters
    ----------
    labels : ndarray of shape (n,)
        The classes. Equal labels throughout give plain random folds.
    groups : ndarray of shape (n,), or None
        Rows of one group stay in one fold.
    count : int
        The number of folds.
    seed : int or Generator

    Returns
    -------
    ndarray of int, shape (n,)
    """
    codes, rng = encode(labels).codes, np.random.default_rng(seed)
    folds = np.empty(len(codes), np.intp)
    if groups is None:
        # Deal the shuffled rows like cards, one class after the other.
        folds[np.lexsort((rng.random(len(codes)), codes))] = np.arange(len(codes)) % count
        return folds
    members, totals = encode(groups).members(), np.bincount(codes)
    held = np.zeros((min(count, len(members)), len(totals)))
    for rows in sorted((members[i] for i in rng.permutation(len(members))), key=len, reverse=True):
        # Each group joins the fold that has least of its classes so far.
        shares = np.bincount(codes[rows], minlength=len(totals)) / totals
        fold = np.lexsort((held.sum(axis=1), held @ shares))[0]
        folds[rows] = fold
        held[fold] += shares
    return folds


def stretch_folds(times: Array, groups: Array | None, count: int) -> Array:
    """Cut the rows into contiguous stretches of time with about equal numbers of rows.

    Neighbours in time resemble each other, so a random fold would hold nothing new.

    Parameters
    ----------
    times : ndarray of shape (n,)
        Anything that sorts the rows in time, such as their numbers. Equal times share a fold.
    groups : ndarray of shape (n,), or None
        Rows of one group stay in one fold, that of the group's earliest row.
    count : int
        The number of folds.

    Returns
    -------
    ndarray of int, shape (n,)
        Fold 0 is the earliest stretch.
    """
    places = np.unique(times, return_inverse=True)[1]
    if groups is not None:
        codes = encode(groups).codes
        earliest = np.full(codes.max() + 1, len(places))
        np.minimum.at(earliest, codes, places)
        places = earliest[codes]
    # The rows of one place go to the fold in which their middle lies, so that a large group
    # cannot draw all the others into its own fold.
    sizes = np.bincount(places)
    middles = 2 * np.cumsum(sizes) - sizes
    return encode((middles * count // (2 * len(places)))[places]).codes
