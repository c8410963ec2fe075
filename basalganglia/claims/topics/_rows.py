"""Picks each animal's numbers out of a table of results."""

import pandas as pd


def where(rows: pd.DataFrame, **values: object) -> pd.DataFrame:
    """Keep the rows that have these values in these columns."""
    for column, value in values.items():
        rows = rows[rows[column] == value]
    return rows


def per_animal(rows: pd.DataFrame, column: str, **values: object) -> pd.Series:
    """Return each animal's mean of `column`, over the rows `where` these values stand."""
    return where(rows, **values).groupby("subject")[column].mean()
