//! What the GPU back ends are tested with, on a machine that need not have a GPU.

use std::env::{self, consts};
use std::ffi::OsString;
use std::path;

use anyhow::Result;

use crate::shell::{conda_with, exists, node_modules_with};

/// Dawn for Node, which holds Tint.
const TINT: [&str; 1] = ["webgpu@0.6.2"];
/// Debian's older lavapipe silently ends a loop after 65,535 turns.
const LAVAPIPE: [&str; 2] = ["mesa-lavapipe>=26", "libvulkan-loader"];
const NVRTC: [&str; 5] = [
    "cuda-version=12.9",
    "cuda-nvrtc",
    "cuda-cudart-dev",
    "cuda-crt-dev_linux-64",
    "libcurand-dev",
];

/// Leaves out LLVM's passes in lavapipe, which take longer than a test's launches. Mesa's still run.
pub const QUICK_COMPILES: (&str, &str) = ("GALLIVM_PERF", "nopt");

/// Installs Tint, lavapipe and NVRTC, and gives the variables through which tests find them.
pub fn environment() -> Result<Vec<(&'static str, OsString)>> {
    let tint = path::absolute(node_modules_with("tint", &TINT)?)?;
    let mut variables = vec![("NODE_PATH", tint.into_os_string())];
    if consts::OS != "linux" || !exists("micromamba") {
        eprintln!("lavapipe and NVRTC need Linux and micromamba: tests that lack them are skipped");
        return Ok(variables);
    }
    let (lavapipe, nvrtc) = (conda_with("lavapipe", &LAVAPIPE)?, conda_with("nvrtc", &NVRTC)?);
    let driver = lavapipe.join(format!("share/vulkan/icd.d/lvp_icd.{}.json", consts::ARCH));
    let inherited = env::var_os("LD_LIBRARY_PATH");
    let libraries = [lavapipe.join("lib"), nvrtc.join("lib")].into_iter();
    let libraries = libraries.chain(inherited.iter().flat_map(env::split_paths));
    variables.extend([
        ("LD_LIBRARY_PATH", env::join_paths(libraries)?),
        // Added, so that a real GPU is still found, and comes first.
        ("VK_ADD_DRIVER_FILES", driver.into()),
        ("CUDA_PATH", nvrtc.into()),
    ]);
    Ok(variables)
}
