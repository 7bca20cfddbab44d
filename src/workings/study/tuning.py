"""Chooses settings with Optuna, by validation accuracy alone."""

from collections.abc import Callable, Mapping
from typing import Any

import optuna

from workings.errors import InputError


def _suggest(trial: optuna.Trial, name: str, space: Any) -> Any:
    """A list holds the choices, and a table a range: low, high and perhaps log."""
    try:
        if isinstance(space, list):
            return space[trial.suggest_categorical(name, range(len(space)))]
        suggest: Any = (
            trial.suggest_int if all(isinstance(space[end], int) for end in ("low", "high")) else trial.suggest_float
        )
        return suggest(name, **space)
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"The search for {name} must be a list of choices, or a table with low, high and log."
        ) from None


def best_settings(
    search: Mapping[str, Any], n_trials: int, run: Callable[[dict[str, Any]], dict[str, Any]]
) -> dict[str, Any]:
    """The sampler is seeded, so a resumed study asks for the trials that it already has."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    tried, errors = [], []
    for _ in range(n_trials):
        trial = study.ask()
        result = run(changes := {name: _suggest(trial, name, space) for name, space in search.items()})
        if "error" in result:
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
            errors.append(result["error"])
        else:
            study.tell(trial, accuracy := max(line.get("valid_accuracy", 0) for line in result["metrics"]))
            tried.append((accuracy, changes))
    if not tried:
        raise InputError(f"Every trial failed. {errors[0]}")
    return max(tried, key=lambda one: one[0])[1]
