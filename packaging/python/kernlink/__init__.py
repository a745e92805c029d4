"""Tells whether CUDA and HIP binaries run on a GPU. Each function runs the `kernlink` program."""

from ._commands import check, diff, prune
from ._commands import list_files as list
from ._program import Error, executable
from ._results import (
    Change,
    Difference,
    File,
    Finding,
    Gaps,
    Gpu,
    Image,
    Kernel,
    Listing,
    Module,
    Package,
    PackageAnswer,
    Platform,
    PrunedFile,
    Pruning,
    Report,
)

__all__ = [
    "Change",
    "Difference",
    "Error",
    "File",
    "Finding",
    "Gaps",
    "Gpu",
    "Image",
    "Kernel",
    "Listing",
    "Module",
    "Package",
    "PackageAnswer",
    "Platform",
    "PrunedFile",
    "Pruning",
    "Report",
    "check",
    "diff",
    "executable",
    "list",
    "prune",
]
