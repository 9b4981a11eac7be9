"""Read data from text, Excel, Parquet, ARFF, R, MATLAB and NumPy files, and write results.

Start with `load`, which returns the features and the response of a file in any of these formats.
Columns are given by name, or by their number in the file, counted from 1.
"""

from slep.files.data import Data
from slep.files.formats import list_variables, read_table, read_variables
from slep.files.gene_sets import read_gmt
from slep.files.graphs import read_graph
from slep.files.loading import load, load_response
from slep.files.masks import Mask, read_mask
from slep.files.new_samples import NewSamples, load_columns
from slep.files.table import Table
from slep.files.writing import write_csv, write_mat

__all__ = [
    "Data",
    "Mask",
    "NewSamples",
    "Table",
    "list_variables",
    "load",
    "load_columns",
    "load_response",
    "read_gmt",
    "read_graph",
    "read_mask",
    "read_table",
    "read_variables",
    "write_csv",
    "write_mat",
]
