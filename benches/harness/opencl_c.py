"""A mechanical rewrite of plain CUDA into OpenCL C."""

import re

import numpy as np

SCALARS: dict[str, type[np.generic]] = {
    "int": np.int32,
    "unsigned int": np.uint32,
    "int64_t": np.int64,
    "uint64_t": np.uint64,
    "size_t": np.uint64,
    "float": np.float32,
    "double": np.float64,
}
POINTEES = ("char", "short", "int", "float", "double", "float4", "uchar4")
MATH = ("cos", "erf", "exp", "fmax", "fmin", "log", "pow", "rsqrt", "sin", "sqrt", "tanh")
BUILTINS = {
    "threadIdx": "get_local_id",
    "blockIdx": "get_group_id",
    "blockDim": "get_local_size",
    "gridDim": "get_num_groups",
}
MACROS = {
    "__global__": "__kernel",
    "__device__": "static inline",
    "__shared__": "__local",
    "__constant__": "__constant",
    "__restrict__": "restrict",
    "__syncthreads()": "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
    "atomicAdd": "atomic_add",
    "make_float4(x, y, z, w)": "((float4)(x, y, z, w))",
    "make_uchar4(x, y, z, w)": "((uchar4)(x, y, z, w))",
    "uint32_t": "uint",
    "int64_t": "long",
    "uint64_t": "ulong",
    "size_t": "ulong",  # OpenCL C forbids size_t as a kernel's parameter.
} | {f"{name}f": name for name in MATH}


def rewrite(cuda: str, dynamic_shared: int) -> str:
    structs = re.findall(r"typedef struct \{[^}]*\} (\w+);", cuda)
    pointee = "|".join((*POINTEES, *structs))
    rewrites = {
        r"#include.*": "",
        r"extern (__shared__ ([\w ]+) \w+)\[\]": rf"\1[{dynamic_shared} / sizeof(\2)]",
        rf"\b((?:const )?(?:unsigned )?(?:{pointee}) \*)": r"__global \1",
    }
    for axis, letter in enumerate("xyz"):
        for name, function in BUILTINS.items():
            rewrites[rf"\b{name}\.{letter}\b"] = f"((int){function}({axis}))"
    for pattern, replacement in rewrites.items():
        cuda = re.sub(pattern, replacement, cuda)
    return "".join(f"#define {name} {text}\n" for name, text in MACROS.items()) + cuda


def parameters(cuda: str) -> list[tuple[str, str]]:
    """The (type, name) of each parameter of the file's kernel."""
    (declarations,) = re.findall(r"__global__ void \w+\(([^)]*)\)", cuda)
    return re.findall(r"\s*([^,]*?)\s*(\w+)(?:,|$)", declarations)
