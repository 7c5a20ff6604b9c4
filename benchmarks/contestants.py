"""The same jobs in each library. Run as a script, it measures one job in a process of its own.

Every function here returns a `fit` that takes no arguments and returns the model's `apply`.
A job is (task, rows, columns, degree), and its task is "series", "chunks" or "classes".
"""

import json
import sys
from functools import partial

import numpy as np
from measure import added_megabytes, best_time, labelled_rows, time_series
from threadpoolctl import threadpool_info

OUTPUTS = 10
CHUNK_ROWS = 100


def toolkit(task, data, degree, outputs, columns):
    import sfa_tk as tk

    if task == "classes":
        x, labels = data
        opts = {"pp_range": columns, "verbose": 0}
        return lambda: tk.sfa_classify(x, labels, x, None, opts).predT

    def fit():
        hdl = tk.sfa2_create(columns, outputs, "PCA") if degree == 2 else tk.sfa1_create(outputs)
        for step in ["preprocessing", "expansion"][:degree]:
            for chunk in data:
                tk.sfa_step(hdl, chunk, step)
        tk.sfa_step(hdl, [], "sfa")
        return partial(tk.sfa_execute, hdl)

    return fit


def estimator(task, data, degree, outputs, columns):
    from sfa_tk.estimators import SFA, SFAClassifier

    if task == "classes":
        x, labels = data
        model = SFAClassifier(degree=2, n_pca=columns, shrinkage=0.0)
        return lambda: model.fit(x, labels).predict(x)

    def fit():
        model = SFA(outputs, degree=degree)
        if task == "series":
            return model.fit(data[0]).transform
        for chunk in data:
            model.partial_fit(chunk, new_sequence=True)
        model.transform(chunk[:1])  # the solve is lazy
        return model.transform

    return fit


def mdp(task, data, degree, outputs, columns):
    from mdp import nodes

    def fit():
        slow = (nodes.SFA2Node if degree == 2 else nodes.SFANode)(output_dim=outputs)
        if degree == 1:
            for chunk in data:
                slow.train(chunk)
            slow.stop_training()
            return slow.execute
        white = nodes.WhiteningNode()
        for chunk in data:
            white.train(chunk)
        white.stop_training()
        for chunk in data:
            slow.train(white.execute(chunk))
        slow.stop_training()
        return lambda x: slow.execute(white.execute(x))

    return fit


def expanded(degree, last):
    from sklearn.decomposition import PCA
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures

    if degree == 1:
        return last
    return make_pipeline(PCA(whiten=True), PolynomialFeatures(2, include_bias=False), last)


def sklearn_sfa(task, data, degree, outputs, columns):
    from sksfa import SFA

    def fit():
        model = expanded(degree, SFA(outputs)).fit(data[0])
        return (
            model.transform
            if degree == 1
            else lambda x: model[-1].transform(model[:-1].transform(x))
        )

    return fit


def deeptime(task, data, degree, outputs, columns):
    from deeptime.decomposition import TICA

    def fit():
        front = expanded(2, "passthrough")[:-1] if degree == 2 else None
        tica = TICA(lagtime=1, dim=outputs, scaling=None, epsilon=1e-10)
        for chunk in data:
            z = front.fit_transform(chunk) if front else chunk
            tica.partial_fit((z[:-1], z[1:]))
        model = tica.fetch_model()
        return lambda x: model.transform(front.transform(x) if front else x)

    return fit


def sklearn_lda(task, data, degree, outputs, columns):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    x, labels = data
    return lambda: expanded(2, LinearDiscriminantAnalysis(solver="eigen")).fit(x, labels).predict(x)


def bare_blas(task, data, degree, outputs, columns):
    """Linear SFA's two matrix products and its eigensolve, on data prepared beforehand."""
    from scipy.linalg import eigh

    centred, steps = data[0] - data[0].mean(axis=0), np.diff(data[0], axis=0)

    def fit():
        vectors = eigh(steps.T @ steps, centred.T @ centred, subset_by_index=(0, outputs - 1))[1]
        return lambda x: x @ vectors

    return fit


CONTESTANTS = {
    "toolkit": toolkit,
    "estimator": estimator,
    "MDP": mdp,
    "sklearn-sfa": sklearn_sfa,
    "deeptime": deeptime,
    "PCA + LDA": sklearn_lda,
    "bare BLAS": bare_blas,
}


def measure(name, task, rows, columns, degree):
    """Return the times, the memory and a sample of the answer of one contestant on one job."""
    if task == "classes":
        classes = 10 if rows > 1000 else 5
        data, outputs = labelled_rows(rows, columns, classes), classes - 1
    else:
        x, outputs = time_series(rows, columns), min(OUTPUTS, columns**degree)
        data = np.split(x, rows // CHUNK_ROWS) if task == "chunks" else [x]
    fit = CONTESTANTS[name](task, data, degree, outputs, columns)
    fitted = []
    result = {"memory": added_megabytes(lambda: fitted.append(fit())), "fit": best_time(fit)}
    if task == "classes":
        result["answer"] = fitted[0][:2000].tolist()
    else:
        result["answer"] = np.real(fitted[0](x[:2000])[:, 0]).tolist()
    if task == "series":
        result["apply"] = best_time(partial(fitted[0], x), 0.7)
        result["one row"] = best_time(partial(fitted[0], x[:1]), 0.2)
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    result["blas"] = sorted({(pool.get("architecture"), pool["num_threads"]) for pool in pools})
    return result


if __name__ == "__main__":
    print(json.dumps(measure(*json.loads(sys.argv[1]))))
