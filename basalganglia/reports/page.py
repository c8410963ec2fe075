"""Gathers a run's design, model, findings and methods, and writes the page."""

import os
from collections import Counter
from pathlib import Path

import jinja2
import pandas as pd

from basalganglia import plot
from basalganglia.anatomy import Circuit
from basalganglia.errors import DescriptionError
from basalganglia.experiment import wording
from basalganglia.reports import behaviour, methods, parts, recordings
from basalganglia.results import Results
from basalganglia.results.folders import make_folder
from basalganglia.runner import arguments
from basalganglia.units import counted

_MARK = b'<meta name="generator" content="basalganglia">'
_FINDINGS = (
    recordings.replay,
    behaviour.devaluation,
    recordings.prediction_errors,
    behaviour.maze,
    behaviour.responding,
    behaviour.predictions,
    recordings.activity,
    behaviour.outcomes,
)


def report(
    results: Results | str | os.PathLike[str], out: str | os.PathLike[str] | None = None
) -> dict[str, pd.DataFrame]:
    """Write one HTML page that needs no other file, and return its tables of statistics by name.

    The page has the design, the circuit with its lesions marked, the figures and statistics that
    suit the run, and a methods paragraph.

    Parameters
    ----------
    results
        Results, or the folder that holds them.
    out
        The file to write. The default is ``report.html`` in the results' folder. Only an earlier
        report is ever overwritten.

    Examples
    --------
    >>> report("runs/yin2004", "yin2004.html")["devaluation"]  # doctest: +SKIP
    """
    results = arguments.results(results)
    path = results.folder if out is None else arguments.path(out, "out", "the path of a file")
    path = path / "report.html" if path.is_dir() else path
    _require_free(path)
    make_folder(path.parent)
    findings = [finding for find in _FINDINGS for finding in find(results)]
    path.write_text(_html(results, findings), encoding="utf-8")
    return _tables(findings)


def _tables(findings: list[parts.Finding]) -> dict[str, pd.DataFrame]:
    return {table.name: table.frame for finding in findings for table in finding.tables}


def _require_free(path: Path) -> None:
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if _MARK not in file.read(500):
                raise DescriptionError(f"{path}: exists, and is not a report. Choose another name.")


def _html(results: Results, findings: list[parts.Finding]) -> str:
    recipe, experiment = results.recipe, results.experiment
    circuit = methods.circuit_of(recipe)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    earlier = methods.earlier_manipulations(recipe)
    return environment.get_template("page.html").render(
        recipe=recipe,
        experiment=experiment,
        digest=results.store.digest,
        model=circuit.title if circuit else recipe.model.get("name", "Own agent"),
        animals=counted(len(recipe.subjects), "virtual animal"),
        groups=Counter(tuple(subject.group.values()) for subject in recipe.subjects),
        maze=list(wording.maze_rows(experiment.maze)) if experiment.maze else [],
        phases=[list(wording.phase_rows(phase)) for phase in experiment.phases],
        treatments=[f"{wording.manipulation_words(each)}, in an earlier run" for each in earlier]
        + [wording.manipulation_words(each) for each in experiment.manipulations],
        wiring=circuit and _wiring(results, circuit),
        parameters=methods.parameters(recipe, circuit),
        findings=findings,
        methods=methods.methods(results, circuit, devaluation="devaluation" in _tables(findings)),
        most_rows=parts.MOST_ROWS,
    )


def _wiring(results: Results, circuit: Circuit) -> parts.Picture:
    treatments = [*methods.earlier_manipulations(results.recipe), *results.experiment.manipulations]
    lesions = [each for each in treatments if each.kind == "lesion" and each.dose]
    regions = sorted({each.region for each in lesions if each.region and "->" not in each.region})
    caption = "The circuit."
    if lesions:
        caption += f" Treatments: {'; '.join(map(wording.manipulation_words, lesions))}."
        caption += " A region is marked if any group lost it." if regions else ""
    mazes = results.experiment.maze is not None
    return parts.drawn(caption, plot.circuit, circuit, lesions=regions, mazes=mazes)
