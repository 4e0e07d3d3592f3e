"""MomProfiling's image split, anchors and units, on examples worked by hand."""

import numpy as np
import pytest

from socialbench.methods.attributes.parts.neural.memory_units import (
    MAX_STRIPS,
    assign_units,
    cut_images,
    find_anchors,
)
from socialbench.methods.parts.encoders.images import ImageInfo, View


def at_angles(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def units_of(vectors, units, whole=None):
    found = assign_units(vectors, np.arange(len(vectors)) if whole is None else np.array(whole), units)
    return sorted(np.flatnonzero(found == unit).tolist() for unit in np.unique(found))


def test_images_are_turned_and_cut_at_the_harmonic_mean():
    # The widths are 200, 300, 301 and, once turned, 600. Their w is 2 * 200 * 600 / 800 = 300.
    sizes = {"a": (200, 100), "b": (300, 300), "c": (301, 20), "d": (150, 600)}
    assert cut_images([(key, ImageInfo(*size)) for key, size in sizes.items()]) == [
        View("a"),
        View("b"),
        View("c", False, 0, 2),
        View("c", False, 1, 2),
        View("d", True, 0, 2),
        View("d", True, 1, 2),
    ]


@pytest.mark.parametrize("width", [1, 49, 278, 4031])
def test_images_of_one_width_are_not_cut(width):
    assert cut_images([("a", ImageInfo(width, 1)), ("b", ImageInfo(1, width))]) == [
        View("a"),
        View("b", width > 1),
    ]


def test_an_icon_does_not_shred_a_photograph():
    assert len(cut_images([("icon", ImageInfo(2, 2)), ("photo", ImageInfo(4000, 3000))])) == 1 + MAX_STRIPS
    assert cut_images([]) == []


@pytest.mark.parametrize(
    ("count", "anchors", "closest_pair"), [(2, [0, 4], 150), (3, [0, 3, 4], 70), (4, [0, 2, 3, 4], 20)]
)
def test_bisection_finds_the_least_threshold_with_enough_anchors(count, anchors, closest_pair):
    vectors = at_angles(0, 10, 60, 80, 150)
    found, threshold = find_anchors(vectors @ vectors.T, count)
    assert threshold == pytest.approx(np.cos(np.radians(closest_pair)), abs=2e-4)
    assert found == anchors


def test_moments_join_their_most_similar_anchor():
    assert units_of(at_angles(0, 170, 20, 150, 160, 10), 2) == [[0, 2, 5], [1, 3, 4]]


def test_a_full_unit_turns_away_its_least_similar_moment():
    # All but the last are nearest to the first, whose unit has room for three.
    assert units_of(at_angles(0, 40, 10, 30, 20, 180), 2) == [[0, 2, 4], [1, 3, 5]]


def test_sixty_moments_fill_six_units_of_ten():
    vectors = np.random.RandomState(0).randn(60, 8) + 2
    assert list(map(len, units_of(vectors, 6))) == [10] * 6
    assert max(map(len, units_of(vectors[:55], 6))) == 10


def test_the_strips_of_one_image_stay_together_even_past_a_units_room():
    # Room is 3. The second image's strips point two ways, and there are four of them.
    found = units_of(at_angles(0, 10, 170, 170, 170, 20), 2, whole=[0, 1, 1, 1, 1, 2])
    assert found == [[0, 5], [1, 2, 3, 4]]


@pytest.mark.parametrize("vector", [[0.6, 0.8], [0.0, 0.0]])
def test_identical_moments_are_shared_out(vector):
    assert list(map(len, units_of(np.tile(np.float32(vector), (12, 1)), 6))) == [2] * 6


@pytest.mark.parametrize("count", [0, 1, 3])
def test_with_fewer_moments_than_units_each_has_its_own(count):
    assert units_of(at_angles(*range(count)), 6) == [[moment] for moment in range(count)]
