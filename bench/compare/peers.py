"""Scores rows with scikit-learn's novelty detectors, for the command beside it.

Reads {"train": rows, "test": rows} as JSON on standard input. Writes, for each
detector and setting, the scores of both, which are higher for stranger rows.
"""

import json
import sys
import warnings

import numpy as np
import sklearn
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import RobustScaler
from sklearn.svm import OneClassSVM

# Fitting the SVM takes time that grows with the square of the rows.
MAX_ROWS = 4000


def detectors(width):
    # The default support keeps half the rows, which can all be of steady cruising.
    for support in (None, 0.99):
        yield f"support {support or 0.5}", EllipticEnvelope(support_fraction=support, random_state=0)
    for gamma in (0.1, 1, 10):
        yield f"gamma {gamma}/width", OneClassSVM(nu=0.05, gamma=gamma / width)
    yield "100 trees", IsolationForest(random_state=0)
    yield "20 neighbours", LocalOutlierFactor(novelty=True, algorithm="brute")


def main():
    data = json.load(sys.stdin)
    # Quantiles, so that a glitch does not set a feature's scale.
    scaler = RobustScaler(quantile_range=(1, 99), unit_variance=True).fit(data["train"])
    # A constant column, such as the command of an axis that has none, has no covariance.
    varying = np.ptp(data["train"], axis=0) > 0
    train, test = (scaler.transform(data[part])[:, varying] for part in ("train", "test"))
    sample = np.random.default_rng(0).permutation(train)[:MAX_ROWS]
    results = []
    for setting, detector in detectors(train.shape[1]):
        # The envelope warns of every flat subset that its search meets.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            detector.fit(sample)
        results.append({
            "detector": type(detector).__name__,
            "setting": setting,
            "train": (-detector.score_samples(train)).tolist(),
            "test": (-detector.score_samples(test)).tolist(),
        })
    json.dump({"version": sklearn.__version__, "results": results}, sys.stdout)


main()
