//! How much the front end takes on. `docs/cuda-support.md` lists the same figures.

use cuda2wasm_ir::Span;

use crate::error::{Error, Result};

/// The most that is allowed of something.
pub struct Limit {
    pub what: &'static str,
    pub most: u64,
    pub help: &'static str,
}

impl Limit {
    pub fn check(&self, amount: u64, span: Span) -> Result<()> {
        if amount > self.most { Err(Error::limit(span, self)) } else { Ok(()) }
    }
}

pub const NESTING: Limit = Limit {
    what: "the nesting of brackets, operators and statements",
    most: 1000,
    help: "move the inner parts into variables or functions",
};
pub const BACKTRACKING: Limit = Limit {
    what: "the number of tokens read again to tell types from expressions",
    most: 1 << 22,
    help: "name the inner types with `using`",
};
pub const DEPTH: Limit = Limit {
    what: "the depth of expressions and of the declarations that they need",
    most: 10_000,
    help: "split the expression, or shorten the chain of declarations",
};
pub const TEMPLATE_DEPTH: Limit = Limit {
    what: "the depth of template instantiation",
    most: 512,
    help: "check that the recursion has a specialisation or `if constexpr` that ends it",
};
pub const INSTANCES: Limit = Limit {
    what: "the number of template instances",
    most: 1 << 16,
    help: "check that the recursion ends, or compile fewer kernels at once with `--kernel`",
};
pub const PACK_LENGTH: Limit = Limit {
    what: "the length of a parameter pack",
    most: 4096,
    help: "check that the recursion ends, or use an array",
};
pub const CONSTEXPR_DEPTH: Limit = Limit {
    what: "the depth of calls in a constant expression",
    most: 512,
    help: "check that the recursion ends, or write it as a loop",
};
pub const CONSTEXPR_STEPS: Limit = Limit {
    what: "the number of steps in a constant expression",
    most: 1 << 26,
    help: "check that its loops end, or compute the value at run time",
};
pub const CONSTEXPR_BYTES: Limit = Limit {
    what: "the memory of a constant expression, in bytes,",
    most: 1 << 28,
    help: "compute the value at run time",
};
pub const OBJECT_BYTES: Limit = Limit {
    what: "the size of this type, in bytes,",
    most: (1 << 31) - 1,
    help: "pass a buffer to the kernel instead",
};
pub const LOCAL_BYTES: Limit = Limit {
    what: "a function's local memory, in bytes,",
    most: 512 << 10,
    help: "as on a GPU, a thread has 512 KiB: pass a buffer to the kernel instead",
};
pub const SHARED_BYTES: Limit = Limit {
    what: "a kernel's static shared memory, in bytes,",
    most: 48 << 10,
    help: "as on a GPU, more than 48 KiB must be `extern __shared__`, sized by the launch",
};
pub const CONSTANT_BYTES: Limit = Limit {
    what: "the size of a `__constant__` variable, in bytes,",
    most: 64 << 10,
    help: "as on a GPU, constant memory has 64 KiB: make it `__device__`",
};
pub const PARAMETER_BYTES: Limit = Limit {
    what: "the size of a kernel's parameters, in bytes,",
    most: 32764,
    help: "pass a pointer instead",
};
pub const DESCRIBED_FIELDS: Limit = Limit {
    what: "the number of fields, at any depth, in a type that is shared with the host",
    most: 100_000,
    help: "use arrays in place of repeated fields",
};
pub const NODES: Limit = Limit {
    what: "the amount of code that one function expands to, in operations beyond its own text,",
    most: 1_000_000,
    help: "check for default arguments or members that double at each step",
};
pub const BASES: Limit = Limit {
    what: "the number of direct and indirect base classes",
    most: 4096,
    help: "check for a base that is inherited many times over",
};
pub const FAILED_FUNCTIONS: Limit = Limit {
    what: "the number of functions with errors",
    most: 200,
    help: "the rest were not checked",
};
