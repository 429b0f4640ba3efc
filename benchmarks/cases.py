"""Makes further table cases, so that a method is not fitted to the few public ones.

    python benchmarks/cases.py OUT [--public FOLDER] [--r-library FOLDER]

Each case is a folder of data.csv, truth.csv and case.json. The scientific tables come from scikit-learn's bundled data
and the network logs are made up. The cases in a --public folder's `tables` and `documents` are regrouped too.
An --r-library that holds the R packages mlbench and kernlab adds eight of their tables; R itself is not needed.
"""

import argparse
import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import rdata
from sklearn import datasets


@dataclass(frozen=True)
class Case:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    kinds: Sequence[str]
    outlier_kinds: frozenset[str] = frozenset()

    def only(self, prefix: str) -> Case:
        return self._take(index for index, kind in enumerate(self.kinds) if kind.startswith(prefix))

    def thinned(self, outliers: Mapping[str, int]) -> Case:
        """These kinds become the outliers, each cut to so many rows."""
        left = dict(outliers)
        kept = []
        for index in np.random.default_rng(0).permutation(len(self.rows)):
            kind = self.kinds[index]
            left[kind] = left.get(kind, len(self.rows)) - 1
            if left[kind] >= 0:
                kept.append(index)
        return replace(self._take(kept), outlier_kinds=frozenset(outliers))

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        truth = [(kind, int(kind in self.outlier_kinds)) for kind in self.kinds]
        _write(folder / "data.csv", self.header, self.rows)
        _write(folder / "truth.csv", ["category", "outlier"], truth)
        (folder / "case.json").write_text(json.dumps({"adaptive": {"f1": 0, "questions": len(self.rows)}}))

    def _take(self, indices: Iterable[int]) -> Case:
        indices = list(indices)
        return replace(self, rows=[self.rows[i] for i in indices], kinds=[self.kinds[i] for i in indices])


def scientific() -> Iterator[tuple[str, Case]]:
    for name, load, outliers in [
        ("wine", datasets.load_wine, {"0": 10}),
        ("wine_clean", datasets.load_wine, {}),
        ("iris", datasets.load_iris, {"2": 8}),
        ("breast_cancer", datasets.load_breast_cancer, {"0": 21}),
        ("digits", datasets.load_digits, {"3": 30, "6": 15}),
    ]:
        bunch = load()
        header = list(map(str, bunch.feature_names))
        yield name, Case(header, bunch.data.tolist(), list(map(str, bunch.target))).thinned(outliers)


def from_r(library: Path) -> Iterator[tuple[str, Case]]:
    diseases = ["2-4-d-injury", "cyst-nematode", "diaporthe-pod-&-stem-blight", "herbicide-injury", "charcoal-rot"]
    for package, name, kind_column, outliers in [
        ("mlbench", "HouseVotes84", "Class", {"republican": 15}),
        ("mlbench", "Ionosphere", "Class", {"bad": 25}),
        ("mlbench", "Satellite", "classes", {"vegetation stubble": 70, "cotton crop": 30}),
        ("mlbench", "Sonar", "Class", {"R": 10}),
        ("mlbench", "Soybean", "Class", dict.fromkeys(diseases, 5)),
        ("mlbench", "Vehicle", "Class", {"van": 30}),
        ("kernlab", "musk", "Class", {"1": 20}),
        ("kernlab", "spam", "type", {"spam": 150}),
    ]:
        frame = rdata.read_rda(library / package / "data" / f"{name}.rda", default_encoding="ascii")[name]
        kinds = list(map(str, frame.pop(kind_column)))
        cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
        yield name.lower(), Case(list(map(str, frame.columns)), cells, kinds).thinned(outliers)


def network_log(rows: int, seed: int) -> Case:
    """Made-up connections: normal traffic in many modes, and twenty attacks that each bend a few columns of one."""
    rng = np.random.default_rng(seed)
    counters, rates, modes = 18, 16, 30
    width = counters + rates
    centres = rng.normal(0, 1, width) * 2 + rng.normal(0, 2, (modes, width)) * (rng.random((modes, width)) < 0.3)
    spreads = rng.uniform(0.1, 1, (modes, width))
    shares = 1 / np.arange(1, modes + 1) ** 1.5
    mode = rng.choice(modes, rows, p=shares / shares.sum())
    latent = centres[mode] + spreads[mode] * rng.standard_t(5, (rows, width))
    kinds = np.full(rows, "normal", object)
    sizes = np.maximum(2, 0.005 * rows / np.arange(1, 21) ** 0.7).astype(int)
    for attack, at in enumerate(np.split(rng.permutation(rows)[: sizes.sum()], sizes.cumsum()[:-1])):
        mode[at] = like = rng.integers(modes // 2)
        bent = rng.permutation(width) < rng.integers(2, 9)
        centre = centres[like] + spreads[like] * rng.normal(0, 0.7, width) + bent * rng.normal(0, 3, width)
        latent[at] = centre + 0.5 * spreads[like] * rng.standard_t(5, (len(at), width))
        kinds[at] = f"attack {attack}"
    counts = np.floor(np.exp(latent[:, :counters].clip(max=15))).astype(int).tolist()
    fractions = (0.5 + latent[:, counters:] / 4).clip(0, 1).round(2).tolist()
    names = np.column_stack([rng.choice(list("abc"), modes), rng.choice(list("defghijklmno"), modes)])[mode].tolist()
    header = ["protocol", "service", *(f"count{i}" for i in range(counters)), *(f"rate{i}" for i in range(rates))]
    table = [[*a, *b, *c] for a, b, c in zip(names, counts, fractions, strict=True)]
    return Case(header, table, kinds.tolist(), frozenset(kinds) - {"normal"})


def regrouped(public: Path) -> Iterator[tuple[str, Case]]:
    papers = _read(public / "tables/aminer_pages", "category")
    for author in ("Wen Gao", "Bing Liu", "Sanjay Jain"):
        yield f"bibliography_{author.split()[1].lower()}", papers.only(author)
    yield "glass_containers", _read(public / "tables/glass", "category").thinned({"containers": 13})
    digits = _read(public / "tables/pendigits", "category")
    yield "pendigits_fours", digits.thinned({"digit 0": 0, "digit 4": 120})
    products = _read(public / "tables/pricerunner_appliances", "category")
    strangers = ["Washing Machines", "Microwaves", "CPUs", "Mobile Phones", "TVs", "Digital Cameras"]
    yield "catalogue_fridges", products.thinned({"Dishwashers": 40} | dict.fromkeys(strangers, 20))
    yield "catalogue_clean", products.thinned(dict.fromkeys(strangers, 0))
    for name, corpus, kept, most in [
        ("queries", "banking77", 8, 3),
        ("newswire", "reuters", 3, 15),
        ("headlines", "thucnews", 3, 25),
    ]:
        texts = _read(public / "documents" / corpus, "true_folder")
        kinds, sizes = np.unique(texts.kinds, return_counts=True)
        rare = kinds[np.argsort(-sizes, kind="stable")[kept:]]
        counts = np.random.default_rng(0).integers(1, most + 1, len(rare))
        yield name, texts.thinned(dict(zip(rare.tolist(), counts.tolist(), strict=True)))


def _read(folder: Path, kind_column: str) -> Case:
    with (folder / "data.csv").open(encoding="utf-8") as data, (folder / "truth.csv").open(encoding="utf-8") as truth:
        rows, facts = list(csv.DictReader(data)), list(csv.DictReader(truth))
    header = [name for name in rows[0] if name not in ("id", "folder")]
    outlier_kinds = frozenset(fact[kind_column] for fact in facts if fact.get("outlier") == "1")
    cells = [[row[name] for name in header] for row in rows]
    return Case(header, cells, [fact[kind_column] for fact in facts], outlier_kinds)


def _write(path: Path, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["id", *header], *([number, *row] for number, row in enumerate(rows, 1))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--public", type=Path)
    parser.add_argument("--r-library", type=Path)
    args = parser.parse_args()
    cases = dict(scientific()) | {"network_small": network_log(5_000, 1), "network_large": network_log(20_000, 2)}
    cases |= dict(regrouped(args.public) if args.public else ())
    cases |= dict(from_r(args.r_library) if args.r_library else ())
    for name, case in cases.items():
        case.write(args.out / name)
        outliers = sum(kind in case.outlier_kinds for kind in case.kinds)
        print(f"{name}: {len(case.rows)} rows, {len(set(case.kinds))} kinds, {outliers} outliers")


if __name__ == "__main__":
    main()
