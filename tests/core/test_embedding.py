import numpy as np

from outsift.core.features.embedding import DIMENSIONS, embed


def test_texts_of_like_meaning_are_close():
    football, soccer, bonds = embed(["the football match", "a soccer game", "government bond yields"])
    assert football @ soccer > football @ bonds + 0.1


def test_rows_have_unit_length_and_a_blank_text_has_zeros():
    vectors = embed(["oil", "石油", " \n", ""])
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1, 1, 0, 0], atol=1e-5)
    assert embed([]).shape == (0, DIMENSIONS)


def test_a_vector_does_not_depend_on_the_other_texts():
    texts = [f"item {number}" for number in range(2500)]
    np.testing.assert_array_equal(embed(texts)[-1], embed(texts[-1:])[0])


def test_the_vectors_are_those_that_stored_work_was_computed_with():
    (vector,) = embed(["Électric kettle, 1.7 litre 石油"])
    np.testing.assert_allclose(vector[:4], [-0.22154, 0.14375, 0.01653, 0.02479], atol=1e-5)
