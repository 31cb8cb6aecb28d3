//! NVTX. No tool listens, so its calls do nothing, and need no more than a header.

use crate::c::Library;

pub(crate) const LIBRARY: Library = Library {
    name: "nvtx",
    calls: &[],
    types: &[],
    headers: &[(
        "nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h nvtx3/nvToolsExt.h \
         nvtx3/nvToolsExtCuda.h nvtx3/nvToolsExtCudaRt.h",
        include_str!("../include/nvToolsExt.h"),
    )],
};
