"""Rows as points in a plane, for looking at."""

import numpy as np
from sklearn.manifold import TSNE

from outsift.core.features.neighbours import nearest
from outsift.core.features.projection import Matrix, sample

LANDMARKS = 2000
ANCHORS = 4
SPREAD = 0.003


def in_plane(vectors: Matrix, wanted: np.ndarray) -> Matrix:
    """Each row's x and y, from 0 to 1.

    t-SNE (van der Maaten and Hinton, 2008) lays out some landmarks, and every row goes between its nearest ones,
    so the cost grows linearly. The `wanted` rows get a quarter of the landmarks, or rare kinds would have none.
    """
    random = np.random.default_rng(0)
    chosen = np.union1d(sample(len(vectors), LANDMARKS * 3 // 4), random.permutation(wanted)[: LANDMARKS // 4])
    landmarks = np.unique(vectors[chosen], axis=0)
    if len(landmarks) <= ANCHORS:
        layout = random.random((len(landmarks), 2))
    else:
        start = "pca" if landmarks.shape[1] > 1 else "random"
        tsne = TSNE(perplexity=min(30, len(landmarks) / 4), init=start, max_iter=500, angle=0.7, random_state=0)
        layout = tsne.fit_transform(landmarks)
    near = nearest(landmarks, vectors, min(ANCHORS, len(landmarks)))
    places = layout[near.indices] / max(np.ptp(layout), 1e-9)
    # An anchor that t-SNE put far from the nearest one would pull the row into empty space.
    close = np.linalg.norm(places - places[:, :1], axis=2) < 0.05
    weights = close / (near.distances + 1e-6) ** 2
    points = np.einsum("ra,rad->rd", weights / weights.sum(axis=1, keepdims=True), places)
    points += random.normal(0, SPREAD, points.shape)  # or duplicates would hide each other
    return ((points - points.min(axis=0)) / np.ptp(points, axis=0)).astype(np.float32)
