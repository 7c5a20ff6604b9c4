"""Settings for the manual's site, which `make docs` builds from the project's root."""

import re

import sfa_tk

project, release = "sfa_tk", sfa_tk.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False

root_doc = "docs/index"
include_patterns = ["*.md", "docs/*", "reference_mat/README.md", "sfa_tk/data/sets/CREDITS.md"]
# The pages link to headings as GitHub names them.
myst_heading_anchors = 4

# The docstrings name their types in words, and put the names of arguments in single backticks.
autodoc_typehints = "none"
autodoc_member_order = "bysource"
default_role = "literal"
napoleon_use_ivar = True


def escape_shapes(app, what, name, obj, options, lines):
    """Keep a name such as ``n_components_`` in a shape from being read as a link."""
    lines[:] = [re.sub(r"(?<=\w)_(?=[ ,)])", r"\\_", s) if "of shape" in s else s for s in lines]


def setup(app):
    """Register the step above."""
    app.connect("autodoc-process-docstring", escape_shapes)
