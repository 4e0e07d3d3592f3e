import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from socialbench.methods.hashtags.parts.kernels.products import cells, dense_product

LEFT, RIGHT = (csr_array(random_array(shape, density=0.2, rng=0)) for shape in ((30, 12), (12, 40)))


def test_a_dense_product_equals_scipys():
    np.testing.assert_allclose(dense_product(LEFT, RIGHT), (LEFT @ RIGHT).toarray())


@pytest.mark.parametrize("count", [0, 1, 50])
def test_cells_are_found_in_any_order_and_a_row_may_count_from_the_end(count):
    random, matrix = np.random.RandomState(0), LEFT @ RIGHT
    rows, columns = random.randint(-1, 30, count).repeat(3), random.randint(40, size=3 * count)
    np.testing.assert_array_equal(cells(matrix, rows, columns), matrix.toarray()[rows, columns])
