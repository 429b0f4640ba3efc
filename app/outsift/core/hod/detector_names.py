"""The PyOD detectors that `hod` can use. It imports nothing, as the web process reads it."""

STANDARD = ("KNN", "LOF", "CBLOF")
"""The paper's ensemble, which always runs."""

FURTHER = {
    "IForest": "Isolation forest",
    "INNE": "Isolation by nearest neighbours",
    "ECOD": "Tails of each column",
    "COPOD": "Empirical copula",
    "HBOS": "Histogram of each column",
    "LODA": "Histograms of random projections",
    "PCA": "Principal components",
    "MCD": "Robust covariance",
    "GMM": "Gaussian mixture",
    "KDE": "Kernel density",
    "OCSVM": "One-class SVM",
}
"""Those that an admin can add. Each is the class of that name in `pyod.models.<name in lower case>`."""
