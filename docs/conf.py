"""The site: ``sphinx-build -W docs site``. It needs the extra `docs`, and no network."""

import sys
from pathlib import Path

import slep

sys.path.insert(0, str(Path(__file__).parent / "_sphinx"))

project = "slep"
release = slep.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx-mathjax-offline",
    "sphinx_gallery.gen_gallery",
    "markdown_pages",
    "reference_pages",
]
exclude_patterns = ["_sphinx"]
templates_path = ["_sphinx/templates"]
smartquotes = False  # it would turn a flag's -- into a dash

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4

suppress_warnings = ["config.cache"]  # the templates call functions, which are not cached
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_docstring_signature = False
toc_object_entries_show_parents = "hide"
# Windows and macOS would take slep.fit and slep.Fit for one file.
autosummary_filename_map = {"slep.Fit": "slep.Fit-class", "slep.Path": "slep.Path-class"}

sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "ignore_pattern": r"(^|[/\\])(?!plot_)[^/\\]*$",
    "within_subsection_order": "ExampleTitleSortKey",
    "capture_repr": (),
    "download_all_examples": False,
    "write_computation_times": False,
    "min_reported_time": 60,
    "show_signature": False,
    "remove_config_comments": True,
    "abort_on_example_error": True,
}

html_theme = "pydata_sphinx_theme"
html_title = f"slep {release}"
html_static_path = ["_sphinx/static"]
html_css_files = ["slep.css"]
html_show_copyright = False
html_copy_source = False
html_sidebars = {"index": []}
html_theme_options = {
    "header_links_before_dropdown": 7,
    "navbar_align": "left",
    "secondary_sidebar_items": ["page-toc"],
    "footer_start": [],
    "footer_end": [],
}
