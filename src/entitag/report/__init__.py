"""An evaluation as one HTML page, and its figures as matplotlib objects."""

from entitag.report.figures import (
    calibration_figure,
    comparison_figure,
    frequency_figure,
    precision_recall_figure,
    threshold_figure,
)
from entitag.report.page import notebook_html, report_html, write_report
from entitag.report.picture import entity_picture

__all__ = [
    "calibration_figure",
    "comparison_figure",
    "entity_picture",
    "frequency_figure",
    "notebook_html",
    "precision_recall_figure",
    "report_html",
    "threshold_figure",
    "write_report",
]
