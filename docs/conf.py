"""Builds the manual as a site: ``sphinx-build -W docs site``."""

project = "basalganglia"
copyright = "The basalganglia developers"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = project
myst_heading_anchors = 3

# Docstrings put names and code in single backticks.
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
toc_object_entries_show_parents = "hide"
