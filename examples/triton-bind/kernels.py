"""Usage: kernels.py GPU   Compiles two variants of a kernel into $TRITON_CACHE_DIR. It needs no GPU."""

# Triton has no types for mypy.
# mypy: disable-error-code="import, misc"
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def normalize(rows: tl.tensor, columns: tl.tensor, total: tl.tensor, BLOCK: tl.constexpr) -> None:
    """Scales each row so that it adds up to `total`."""
    column = tl.arange(0, BLOCK)
    row = rows + tl.program_id(0) * columns + column
    values = tl.load(row, mask=column < columns, other=0.0)
    tl.store(row, values * total / tl.sum(values), mask=column < columns)


gpu = sys.argv[1]
if gpu.startswith("sm_"):
    target = GPUTarget("cuda", int(gpu[3:]), 32)
else:
    target = GPUTarget("hip", gpu, 64 if gpu.startswith("gfx9") else 32)
types = {"rows": "*fp32", "columns": "i32", "total": "fp32", "BLOCK": "constexpr"}
for block, warps in ((1024, 4), (4096, 8)):
    source = triton.compiler.ASTSource(normalize, types, {"BLOCK": block})
    triton.compile(source, target=target, options={"num_warps": warps, "num_stages": 1})
