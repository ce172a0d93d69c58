"""Design figures from the records of runs: spectra, cycles, fatigue and extremes.

- records: checks of what users give
- spectra, cycles, damage, extremes
- motions, page: one offline HTML page
"""

from femrigid.report.cycles import rainflow
from femrigid.report.damage import TNCurve, fatigue
from femrigid.report.extremes import extreme
from femrigid.report.page import to_html
from femrigid.report.spectra import spectrum

__all__ = ["TNCurve", "extreme", "fatigue", "rainflow", "spectrum", "to_html"]
