"""A campaign's results: its tables and figures, and the predictions and models of its cells."""

import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..analysis.record import Record
from ..analysis.tidy import cell_rows, summary_rows
from ..campaign.plan import Campaign
from ..errors import InputError, quoted, suggestion
from ..report.build import build_document
from ..report.figures import figures_for
from ..report.formats import html
from ..report.render import Format, render

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from ..exporting.cells import Chosen
    from ..saving.trained_model import TrainedModel


@dataclass(frozen=True, repr=False)
class Results:
    """What `run` and `load` return. It prints as the report, and shows as tables in Jupyter.

    Attributes
    ----------
    changes
        Sentences that say how the campaign has changed since these results were recorded. If there
        are any, `predictions` and `model` raise `InputError`.

    Examples
    --------
    >>> import esn_campaign
    >>> results = esn_campaign.run({"task": "sine", "reservoir": "random", "seeds": [1, 2]})
    >>> results.cells.status.tolist()
    ['ok', 'ok']

    The examples of its methods go on from this one.
    """

    _record: Record
    changes: Sequence[str] = ()
    _campaign: Campaign | None = None  # if it is still the one that gave these results

    @cached_property
    def cells(self) -> "pd.DataFrame":
        """A row for each cell, as in cells.csv. A failed cell has its cause in `status`.

        Examples
        --------
        >>> results.cells.seed.tolist()
        [1, 2]
        """
        import pandas as pd

        return pd.DataFrame(cell_rows(self._record))

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """Means, stds, differences, intervals and verdicts, as in summary.csv.

        Examples
        --------
        >>> results.summary.metric.tolist()
        ['nrmse', 'r2']
        """
        import pandas as pd

        numbers = dict.fromkeys(("mean", "std", "delta", "ratio", "low", "high"), float)
        return pd.DataFrame(summary_rows(self._record)).astype(numbers)

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes.

        Examples
        --------
        >>> results.figures
        ['comparison', 'prediction']
        """
        return [drawing.name for drawing in figures_for(self._record)]

    def report(self, format: Format = "terminal") -> str:
        """The whole report as text: the tables, their notes and a methods paragraph.

        Parameters
        ----------
        format
            "terminal", "markdown", "html", "latex" or "json". The HTML page holds its figures.

        Examples
        --------
        >>> "## Methods" in results.report("markdown")
        True
        """
        return render(build_document(self._record, self.changes), self._record, format)

    def figure(self, name: str | None = None) -> "Figure":
        """Draw a Matplotlib figure, which you can change and save.

        Parameters
        ----------
        name
            One of `figures`. By default, the first.

        Examples
        --------
        >>> results.figure("prediction").savefig("prediction.pdf")
        """
        drawings = {drawing.name: drawing for drawing in figures_for(self._record)}
        if not drawings:
            raise InputError("These results have no figures. Print them to see their tables.")
        name = name or next(iter(drawings))
        drawing = drawings.get(name.removesuffix(".svg"))
        if drawing is None:
            raise InputError(f"There is no figure {quoted(name)}. {suggestion(name, drawings)}")
        drawn: list[Figure] = []

        def draw_and_keep(figure: "Figure") -> None:
            drawing.draw(figure)
            drawn.append(figure)

        drawing._replace(draw=draw_and_keep).render()
        _show_in_notebooks(drawn[0])
        return drawn[0]

    def predictions(self, only: str | Sequence[str] = (), **selectors: Any) -> "pd.DataFrame":
        """The scored predictions beside the true values, as `export --predictions` writes them.

        The cells are computed again. One that fails is left out, with a warning.

        Parameters
        ----------
        only
            Which cells, as for `--only`: a text such as "arm=A,seed=1", or a list of such texts.
            By default, all cells.
        **selectors
            The same as keywords: `arm`, `seed`, or the name of a swept setting.

        Examples
        --------
        >>> results.predictions(seed=2).columns.tolist()
        ['arm', 'seed', 'row', 'u', 'predicted_u']
        """
        from ..exporting.files import predictions

        failures: list[str] = []
        table = predictions(self._choose(only, selectors), failures)
        for failure in failures:
            warnings.warn(f"A cell failed. {failure}", RuntimeWarning, stacklevel=2)
        return table

    def model(self, only: str | Sequence[str] = (), **selectors: Any) -> "TrainedModel":
        """Train one cell's model again, to use it on other data or to save it.

        Parameters
        ----------
        only, **selectors
            As for `predictions`. They must select exactly one cell.

        Examples
        --------
        >>> results.model(seed=1).targets
        ['u']
        """
        from ..exporting.cells import files_read_by
        from ..exporting.trained_cell import cell_for_a_model, train
        from ..saving.trained_model import TrainedModel

        cell = cell_for_a_model(self._choose(only, selectors))
        return TrainedModel(train(cell).saved, files_read_by(self._unchanged_campaign()))

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        """The page's body alone, since its style sheet would restyle the whole notebook."""
        document = replace(build_document(self._record, self.changes), pictures=[])
        body = html.render(document, {}).partition("<body>")[2].partition("</body>")[0]
        return re.sub(r"<(/?)h([12])>", lambda tag: f"<{tag[1]}h{int(tag[2]) + 2}>", body)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the results, and not the campaign's data and code."""
        return Results, (self._record, self.changes)

    def _unchanged_campaign(self) -> Campaign:
        if self._campaign is None:
            cause = self.changes[0] if self.changes else "they were unpickled without it"
            raise InputError(
                f"The campaign that gave these results is not at hand: {cause}. Run it again."
            )
        return self._campaign

    def _choose(self, only: str | Sequence[str], selectors: dict[str, Any]) -> "list[Chosen]":
        from ..exporting.cells import choose

        texts = [only] if isinstance(only, str) else list(only)
        conditions = [f"{name}={value}" for name, value in selectors.items()]
        joined = [",".join(filter(None, [text, *conditions])) for text in texts or [""]]
        return choose(self._unchanged_campaign(), [self._record], list(filter(None, joined)))


def _show_in_notebooks(figure: "Figure") -> None:
    """Let Jupyter show this figure. By itself, it can do so only after pyplot has been used."""

    def as_png() -> bytes:
        content = io.BytesIO()
        figure.savefig(content, format="png", dpi=110)
        return content.getvalue()

    vars(figure)["_repr_png_"] = as_png
