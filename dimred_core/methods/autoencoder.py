"""A small autoencoder on scikit-learn, which starts as PCA and is judged beside it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core import work
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import shuffled_columns
from dimred_core.errors import DimredError
from dimred_core.methods.base import Detail, Examination, Fit, Method, Model, k_setting, lowered
from dimred_core.methods.large_tables import fitting_sample, in_blocks
from dimred_core.methods.pca import PcaModel, principal_axes
from dimred_core.notes import Finding, Note
from dimred_core.parameters import Settings, seed_setting, setting
from dimred_core.stored import stored

_SAMPLE_ROWS, _SAMPLE_CELLS, _FEWEST_ROWS = 50_000, 20_000_000, 6
_INPUTS = 100  # wider tables enter as this many principal components
_BATCH, _STEPS_IN_ROUND, _PATIENCE = 128, 50, 15
_LINEAR = 0.3  # a spread at which tanh is still nearly straight
# PCA's axes can be read, so the network must beat it by more than the error of the comparison, by
# a part of PCA's loss, and by a part of all the variance.
_CLEAR_ERRORS, _CLEAR_OF_LOSS, _CLEAR_OF_VARIANCE = 3, 0.1, 0.005
_BEYOND_NOISE = 0.9  # a margin on the advantage over shuffled columns, which rests on one shuffle

NetworkLayer = tuple[np.ndarray, np.ndarray]  # weights, biases


@stored("autoencoder")
@dataclass(frozen=True)
class AutoencoderSettings(Settings):
    k: int = k_setting(2, "Dimensions (k)", "How many numbers each row is squeezed through.")
    hidden: int = setting(
        48,
        label="Hidden units",
        help="Units on each side of the bottleneck that can bend it. More follow tighter curves.",
        low=2,
        high=1_024,
        slider=(8, 256, 8),
    )
    rounds: int = setting(
        80,
        label="Training rounds",
        help="The most rounds of about 50 batches. Training stops early when it no longer helps.",
        low=1,
        high=5_000,
        slider=(10, 400, 10),
        advanced=True,
    )
    seed: int = seed_setting()


@stored("autoencoder-model")
@dataclass(frozen=True, eq=False)
class AutoencoderModel(Model):
    axes: PcaModel  # the network's inputs and outputs are scores on these, over `unit`
    unit: float
    layers: tuple[NetworkLayer, ...]  # two that encode and two that decode, with tanh between
    losses: np.ndarray  # after each round, on the training rows and on the checking rows
    held_out: np.ndarray  # error of the network and of PCA, and the difference's standard error

    def place(self, values: np.ndarray) -> np.ndarray:
        def encode(block: np.ndarray) -> np.ndarray:
            return _through(self.layers[:2], self.axes.place(block) / self.unit)

        return in_blocks(encode, values, max(self.layers[0][0].shape))

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return self.axes.reconstruct(_through(self.layers[2:], np.tanh(coordinates)) * self.unit)

    def summary(self) -> dict[str, Any]:
        return {
            "held_out_error": {"autoencoder": self.held_out[0], "pca": self.held_out[1]},
            "loss_curve": self.losses[:, 0],
        }

    def details(self, columns: tuple[str, ...]) -> tuple[Detail, ...]:
        y_title = "Variance lost (%)"
        errors = pd.DataFrame({"Method": ["Autoencoder", "PCA"], y_title: 100 * self.held_out[:2]})
        curve = pd.DataFrame(100 * self.losses, columns=["Training rows", "Checking rows"])
        curve.insert(0, "Round", np.arange(len(curve)))
        beside = "Both have the same k, and are scored on rows that neither saw. Lower is better."
        falling = (
            "Round 0 is close to PCA, and the best round on the checking rows is kept. If both "
            "curves are still falling at the end, allow more rounds."
        )
        return (
            Detail("Held-out error beside PCA's", beside, "bar", errors),
            Detail("Loss curve", falling, "line", curve, y_title=y_title),
        )


def _through(layers: tuple[NetworkLayer, ...], signal: np.ndarray) -> np.ndarray:
    for weights, biases in layers[:-1]:
        signal = np.tanh(signal @ weights + biases)
    return signal @ layers[-1][0] + layers[-1][1]


def _layers_like_pca(inputs: np.ndarray, settings: AutoencoderSettings) -> tuple[NetworkLayer, ...]:
    """k units pass the leading components through. The others start curved but unheard."""
    rng, k, width = np.random.default_rng(settings.seed), settings.k, inputs.shape[1]
    units, gain = k + settings.hidden, _LINEAR / inputs[:, :k].std(axis=0)
    first = rng.normal(0, 1 / np.sqrt(inputs.var(axis=0).sum()), (width, units))
    first[:, :k] = np.eye(width, k) * gain
    third = rng.normal(0, 1 / (_LINEAR * np.sqrt(k)), (k, units))
    third[:, :k] = np.eye(k)
    fourth = np.zeros((units, width))
    biases = rng.normal(size=(2, units)) * (np.arange(units) >= k)
    hidden = ((first, biases[0]), (np.eye(units, k), np.zeros(k)), (third, biases[1]))
    carried = np.tanh(_through(hidden, inputs))[:, :k]
    fourth[:k] = np.linalg.lstsq(carried, inputs)[0]
    return (*hidden, (fourth, np.zeros(width)))


def _trained(
    training: np.ndarray, checking: np.ndarray, settings: AutoencoderSettings
) -> tuple[tuple[NetworkLayer, ...], np.ndarray]:
    """The best layers, and each round's squared error for a training row and a checking row."""
    from sklearn.neural_network import MLPRegressor

    def errors(layers: tuple[NetworkLayer, ...]) -> list[float]:
        samples = (training[:2_000], checking)
        return [np.sum((_through(layers, rows) - rows) ** 2) / len(rows) for rows in samples]

    def learn(count: int) -> None:
        batches = training[rng.integers(len(training), size=count * _BATCH)].astype(np.float32)
        network.partial_fit(batches, batches.squeeze())

    rng, best = np.random.default_rng(settings.seed), _layers_like_pca(training, settings)
    network = MLPRegressor(
        hidden_layer_sizes=[len(biases) for _, biases in best[:-1]],
        activation="tanh",
        batch_size=_BATCH,
        learning_rate_init=0.004,
        shuffle=False,
        random_state=settings.seed,
    )
    learn(1)  # makes the arrays that the start is copied into
    for layer, (weights, biases) in enumerate(best):
        network.coefs_[layer][:], network.intercepts_[layer][:] = weights, biases
    losses, best_round = [errors(best)], 0
    for done in range(1, settings.rounds + 1):
        work.progress(done / settings.rounds, "Training the autoencoder")
        learn(_STEPS_IN_ROUND)
        layers = tuple(
            (weights.astype(float), biases.astype(float))
            for weights, biases in zip(network.coefs_, network.intercepts_, strict=True)
        )
        losses.append(errors(layers))
        if losses[-1][1] < losses[best_round][1]:
            best, best_round = layers, done
        if done - best_round >= _PATIENCE:
            break
    return best, np.array(losses)


def _held_out_errors(model: AutoencoderModel, k: int, rows: np.ndarray) -> np.ndarray:
    total = np.mean(np.sum((rows - model.axes.mean) ** 2, axis=1)) or 1.0
    network, pca = (
        np.sum((rows - fitted.reconstruct(fitted.place(rows))) ** 2, axis=1) / total
        for fitted in (model, model.axes.first(k))
    )
    return np.array([network.mean(), pca.mean(), np.std(network - pca, ddof=1) / len(rows) ** 0.5])


def _rows_to_learn(prepared: Prepared, seed: int) -> tuple[np.ndarray, tuple[Note, ...]]:
    count, width = prepared.values.shape
    most = max(5_000, min(_SAMPLE_ROWS, _SAMPLE_CELLS // width))
    chosen, notes = fitting_sample(count, most, seed)
    return np.random.default_rng(seed).permutation(chosen), notes


def _learned(shuffled: np.ndarray, settings: AutoencoderSettings) -> AutoencoderModel:
    """Some of the rows are kept for testing, and as many for knowing when to stop."""
    aside = max(2, min(3_000, round(0.15 * len(shuffled))))
    testing, checking, training = np.split(shuffled, [aside, 2 * aside])
    axes = principal_axes(training, max(_INPUTS, settings.k))
    if not axes.rank:
        raise DimredError("Nearly all rows are the same. Remove the repeated rows, or use PCA.")
    settings, axes = replace(settings, k=min(settings.k, axes.rank)), axes.first(axes.rank)
    unit = float(np.sqrt(axes.eigenvalues[0]))
    layers, losses = _trained(axes.place(training) / unit, axes.place(checking) / unit, settings)
    losses = losses * unit**2
    for column, rows in enumerate((training[:2_000], checking)):
        beyond_inputs = np.sum((rows - axes.reconstruct(axes.place(rows))) ** 2)
        total = np.sum((rows - axes.mean) ** 2) or 1.0
        losses[:, column] = (losses[:, column] * len(rows) + beyond_inputs) / total
    model = AutoencoderModel(axes, unit, layers, losses, np.zeros(3))
    return replace(model, held_out=_held_out_errors(model, settings.k, testing))


def fit(prepared: Prepared, settings: AutoencoderSettings) -> Fit:
    if len(prepared.rows) < _FEWEST_ROWS:
        raise DimredError(
            f"An autoencoder needs at least {_FEWEST_ROWS} rows, to hold some out. Use PCA."
        )
    chosen, sampled = _rows_to_learn(prepared, settings.seed)
    model = _learned(prepared.values[chosen], settings)
    points = model.place(prepared.values)
    k, notes = lowered(
        "k", settings.k, points.shape[1], "the training rows have no more components"
    )
    return Fit(points, replace(settings, k=k), model, sampled + notes)


def examine(prepared: Prepared, fitted: Fit[AutoencoderSettings, AutoencoderModel]) -> Examination:
    network, pca, uncertainty = fitted.model.held_out
    measured = f"On unseen rows it loses {network:.1%} of the variance, and PCA {pca:.1%}."
    if pca - network <= max(_CLEAR_ERRORS * uncertainty, _CLEAR_OF_LOSS * pca, _CLEAR_OF_VARIANCE):
        text = f"The autoencoder is not clearly better than PCA at this k. {measured}"
        return Examination(
            Finding("no-better-than-pca", text, "Prefer PCA, whose axes can be read.", "nothing"),
            (),
        )
    # With few columns, a network beats PCA on noise too, by folding itself through the cloud.
    chosen, _ = _rows_to_learn(prepared, fitted.settings.seed)
    rng = np.random.default_rng(fitted.settings.seed)
    noise = shuffled_columns(prepared.values[chosen], prepared.preparer.sources, rng)
    network_by_chance, pca_by_chance, _ = _learned(noise, fitted.settings).held_out
    if network * pca_by_chance**2 < _BEYOND_NOISE * pca * network_by_chance**2:
        text = f"The autoencoder compresses better than PCA at this k. {measured}"
        return Examination(Finding("better-than-pca", text), ())
    text = "The autoencoder beats PCA, but does so on shuffled columns too: no sign of a pattern."
    return Examination(Finding("better-on-noise-too", text, measured, "nothing"), ())


METHOD = Method(
    name="autoencoder",
    title="Autoencoder",
    purpose="Can a curved model compress the rows better than PCA does?",
    settings=AutoencoderSettings,
    fit=fit,
    examine=examine,
)
