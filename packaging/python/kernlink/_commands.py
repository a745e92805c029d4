"""One function for each command. A keyword is the option of the same name."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ._program import run
from ._results import Difference, Listing, Pruning, Report, parse

if TYPE_CHECKING:
    from typing import TypeAlias

    Path: TypeAlias = str | os.PathLike[str]
    Paths: TypeAlias = Path | Iterable[Path]
    Words: TypeAlias = str | Iterable[str]


def check(
    paths: Paths,
    gpus: Words = (),
    driver: Words | int | None = None,
    *,
    kernels: Words = (),
    exclude: Words = (),
    with_needed: bool = False,
    strict: bool = False,
    baseline: Path | None = None,
) -> Report:
    """Tells whether the files run on each GPU and driver, and if not, why."""
    options = {"kernel": kernels, "exclude": exclude, "with_needed": with_needed}
    result = run("check", paths, gpu=gpus, driver=driver, strict=strict, baseline=baseline, **options)
    return parse(Report, result)


def list_files(paths: Paths, *, kernels: Words = (), exclude: Words = (), with_needed: bool = False) -> Listing:
    """Gives the modules, images and kernels of each file."""
    return parse(Listing, run("list", paths, kernel=kernels, exclude=exclude, with_needed=with_needed))


def diff(
    old: Path,
    new: Path,
    *,
    gpus: Words = (),
    driver: Words | int | None = None,
    fail_on: Words = (),
    kernels: Words = (),
    exclude: Words = (),
) -> Difference:
    """Tells which GPUs, drivers, kernels and files a release lost or changed."""
    options = {"fail_on": fail_on, "kernel": kernels, "exclude": exclude}
    return parse(Difference, run("diff", [old, new], gpu=gpus, driver=driver, **options))


def prune(
    paths: Paths,
    gpus: Words,
    driver: Words | int | None = None,
    *,
    exclude: Words = (),
    output: Path | None = None,
    in_place: bool = False,
    dry_run: bool = False,
    keep_ptx: bool = False,
    compress: bool = False,
    compile_ptx: bool = False,
) -> Pruning:
    """Cuts the files down to those GPUs. It needs one of `output`, `in_place` and `dry_run`."""
    where = {"exclude": exclude, "output": output, "in_place": in_place, "dry_run": dry_run}
    how = {"keep_ptx": keep_ptx, "compress": compress, "compile_ptx": compile_ptx}
    return parse(Pruning, run("prune", paths, gpu=gpus, driver=driver, **where, **how))
