"""The results, with the names and meanings that docs/json.md gives their fields."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

Verdict = Literal["ok", "failed", "not checked"]


@dataclass(frozen=True)
class Record:
    json: dict[str, Any] = field(repr=False, compare=False)
    """The object as the program printed it, also with the fields that have no attribute."""


@dataclass(frozen=True)
class Result(Record):
    exit_status: int
    messages: list[str]
    """The lines of standard error, which name the inputs that could not be read."""

    @property
    def ok(self) -> bool:
        return self.exit_status == 0

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True)
class Finding(Record):
    id: str
    severity: Literal["error", "not checked", "warning", "note"]
    file: str
    gpu: str | None
    message: str
    kernels: list[str]
    variables: list[str]
    notes: list[str]
    runtime_error: str | None
    fix: str | None

    def __str__(self) -> str:
        return f"{self.severity}: {self.file}: {self.message} [{self.id}]"


@dataclass(frozen=True)
class Gaps(Record):
    file: str
    source: str
    kernels: list[str]


@dataclass(frozen=True)
class Gpu(Record):
    gpu: str
    products: str | None
    driver: str | None
    answer: Literal["yes", "partly", "no", "not checked"]
    blocked_by: list[str]
    gaps: list[Gaps]
    oldest_driver: str | None
    newest_driver: str | None


@dataclass(frozen=True)
class PackageAnswer(Record):
    gpu: str
    driver: str | None
    answer: Literal["yes", "partly", "no", "not checked"]
    parts: list[str]
    oldest_driver: str | None


@dataclass(frozen=True)
class Package(Record):
    name: str
    version: str | None
    gpus: list[PackageAnswer]


@dataclass(frozen=True)
class Platform(Record):
    image: str | None
    platform: str | None
    verdict: Verdict
    gpus: list[Gpu]


@dataclass(frozen=True)
class Report(Result):
    verdict: Verdict
    findings: list[Finding]
    gpus: list[Gpu]
    packages: list[Package]
    platforms: list[Platform]
    file_count: int
    kernel_count: int
    module_count: int
    verified_module_count: int


@dataclass(frozen=True)
class Kernel(Record):
    name: str
    body: str
    code_bytes: int


@dataclass(frozen=True)
class Image(Record):
    target: str
    kind: str
    bytes: int
    unreadable: str | None
    kernels: list[Kernel]


@dataclass(frozen=True)
class Module(Record):
    loading: str
    source: str | None
    registered_kernels: list[str]
    registered_variables: list[str]
    images: list[Image]


@dataclass(frozen=True)
class File(Record):
    file: str
    modules: list[Module]

    @property
    def targets(self) -> list[str]:
        return sorted({image.target for module in self.modules for image in module.images})


@dataclass(frozen=True)
class Listing(Result):
    files: list[File]


@dataclass(frozen=True)
class Change(Record):
    before: str
    after: str

    @property
    def subject(self) -> str:
        """The kernel or the GPU that changed."""
        return str(self.json.get("kernel") or self.json["gpu"])


@dataclass(frozen=True)
class Difference(Result):
    verdict: Verdict
    failed_on: list[str]
    findings: list[Finding]
    lost_gpus: list[str]
    gained_gpus: list[str]
    raised_drivers: list[Change]
    stubbed_kernels: list[Change]
    lost_variables: list[str]
    lost_files: list[str]
    gained_files: list[str]
    lost_targets: list[str]
    gained_targets: list[str]
    lost_kernels: list[str]
    gained_kernels: list[str]
    narrowed_kernels: list[Change]
    changed_layouts: list[Change]
    bytes_before: int
    bytes_after: int


@dataclass(frozen=True)
class PrunedFile(Record):
    file: str
    status: str
    error: str | None
    does_not_run_on: list[str]
    bytes_before: int
    bytes_after: int
    kept_targets: list[str]
    dropped_targets: list[str]
    members: list[PrunedFile]


@dataclass(frozen=True)
class Pruning(Result):
    files: list[PrunedFile]
    bytes_before: int
    bytes_after: int


R = TypeVar("R", bound=Record)
# Annotations are text here, and Python 3.8 could not evaluate these.
LISTS = {f"list[{kind.__name__}]": kind for kind in Record.__subclasses__()}


def parse(kind: type[R], json: dict[str, Any]) -> R:
    values = {}
    for member in fields(kind)[1:]:
        value, item_kind = json[member.name], LISTS.get(str(member.type))
        values[member.name] = [parse(item_kind, item) for item in value] if item_kind else value
    return kind(json, **values)
