"""The figures in the viewer's colours, chart and table."""

from typing import Any

import numpy as np

from femrigid.results import envelopes, series, style
from femrigid.results.envelopes import Envelope, Samples
from femrigid.results.export.viewer_scene import packed
from femrigid.results.history import History
from femrigid.results.quantities import Quantity
from femrigid.results.state import State
from femrigid.results.stress_colours import StressColours


class Loads:
    """One quantity over some frames, with a row for each line; for stress, each body."""

    def __init__(self, result: History, frames: range, quantity: Quantity | StressColours) -> None:
        self._result, self._frames, self._quantity = result, frames, quantity
        if isinstance(quantity, StressColours):
            some = slice(frames.start, frames.stop)
            time = result.time[some]
            greatest = {name: x._greatest[some, None] for name, x in quantity.stresses.items()}
            self._stresses = {name: Samples(time, x, x, time) for name, x in greatest.items()}
            self._rows = [envelopes.envelope(name, [x]) for name, x in self._stresses.items()]
            self._name, unit = "von Mises stress", "Pa"
        else:
            self._rows = envelopes.of_lines(result, quantity, frames)
            self._name, unit = quantity.name, quantity.unit
        self._factor, self._unit = series.prefixed(max(row.size for row in self._rows), unit)
        self._worst = int(np.argmax([abs(row.peak.value) for row in self._rows]))

    @property
    def peak_frame(self) -> int:
        """The frame of the run that reports the greatest peak."""
        return self._frames[self._rows[self._worst].peak.frame or 0]

    def packed(self, states: list[State]) -> dict[str, Any]:
        """For a page that shows these frames."""
        low, high = envelopes.value_range(self._rows)
        sizes, palette = [row.size for row in self._rows], style.CURVES + style.MORE_CURVES
        colours = style.curve_colours(sizes, palette)
        return {
            "name": self._name,
            "ofBodies": isinstance(self._quantity, StressColours),
            "unit": self._unit,
            "low": low / self._factor,
            "high": high / self._factor,
            "colours": style.load_colours(low, high),
            "worst": self._worst,
            "rows": [self._row(*x, states) for x in zip(self._rows, colours, strict=True)],
        }

    def _row(self, row: Envelope, colour: str, states: list[State]) -> dict[str, Any]:
        factor, times = self._factor, np.array([state.time for state in states])
        if isinstance(self._quantity, StressColours):
            samples = self._stresses[row.name]
            values = samples.values[samples.time.searchsorted(times)]
            peaks = envelopes.reached([samples], times, 1)
        else:
            values = np.array([self._quantity.of(state[row.name]) for state in states])
            peaks = envelopes.painted(self._result, row.name, self._quantity, states, self._frames)
        reported = self._result.time[self._frames[row.peak.frame or 0]]
        return {
            "name": row.name,
            "colour": colour,
            "values": packed(values / factor),
            "peaks": None if np.array_equal(peaks, values) else packed(peaks / factor),
            "curves": [
                {"time": packed(curve.time, "f8"), "values": packed(curve.values / factor)}
                for curve in row.curves
            ],
            "spikes": {
                "time": packed(row.spikes[0], "f8"),
                "bases": packed(row.spikes[1] / factor),
                "values": packed(row.spikes[2] / factor),
            },
            "peak": {
                **row.peak._asdict(),
                "value": row.peak.value / factor,
                "frame": int(times.searchsorted(reported)),
            },
            "untimed": row.untimed
            and {"value": row.untimed.value / factor, "segment": row.untimed.segment},
        }
