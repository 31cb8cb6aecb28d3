//! The headers that the host's compiler reads in place of NVIDIA's.
//!
//! The runtime's come from `cudart`. The device library's are the very ones that kernels use, in
//! the folder `device`, with each `__device__` turned into a word that tells `rewrite` what to keep.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use cuda2wasm_parser::preprocess::{BUNDLED_HEADERS, is_from_toolkit};

use crate::Result;
use crate::error::cannot;
use crate::rewrite::Marker;

/// The parts of the library whose functions mean nothing on the host.
const DEVICE_ONLY: &str = "cooperative_groups cub/ mma.h cuda_pipeline builtin/cub/ \
    builtin/cuda/barrier builtin/exchange builtin/matrix";
/// Its functions have the names of the host's own, which programs mention without meaning them.
const INTERNAL: &str = "builtin/math/";
const BEFORE_LIBRARY: &str = "algorithm cuda_runtime.h";
/// Programs count on NVIDIA's CUB to include these.
const BEFORE_CUB: &str = "algorithm chrono iostream limits memory vector cuda_runtime.h";
/// The library uses these names, and programs often define them as macros.
const SHORT_NAMES: &str = "A B C D E F K M N R S T U V X Y Z min max";

/// Includes a header of ours as if a program's `macros` were not defined.
pub(crate) fn include_without<'a>(header: &str, macros: impl Iterator<Item = &'a str>) -> String {
    macros.fold(format!("#include <{header}>\n"), |text, name| {
        format!(
            "#pragma push_macro(\"{name}\")\n#undef {name}\n{text}#pragma pop_macro(\"{name}\")\n"
        )
    })
}

pub(crate) fn write(folder: &Path) -> Result<()> {
    let library = BUNDLED_HEADERS.iter().flat_map(|&(name, text)| for_host(name, text));
    let headers: BTreeMap<_, _> = library.chain(cuda2wasm_cudart::headers()).collect();
    for (name, text) in headers {
        let path = folder.join(name);
        let text = format!("#pragma GCC system_header\n{text}");
        (path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text)))
            .map_err(cannot("write", &path))?;
    }
    Ok(())
}

fn for_host(name: &str, text: &str) -> Vec<(String, String)> {
    let path = format!("device/{name}");
    if !is_from_toolkit(name) && !name.starts_with("builtin/") {
        return vec![(path, format!("#include <{name}>\n"))];
    }
    let marker = match name {
        _ if DEVICE_ONLY.split(' ').any(|start| name.starts_with(start)) => Marker::LibraryDevice,
        _ if name.starts_with(INTERNAL) => Marker::LibraryInternal,
        _ => Marker::LibraryShared,
    };
    let text = text.replace("__device__", marker.word()).replace("__constant__", marker.word());
    let entry = || {
        let included = include_without(&path, SHORT_NAMES.split(' '));
        let first = if name.starts_with("cub/") { BEFORE_CUB } else { BEFORE_LIBRARY };
        let first: String = first.split(' ').map(|name| format!("#include <{name}>\n")).collect();
        (name.into(), first + &included)
    };
    let entry = is_from_toolkit(name).then(entry);
    entry.into_iter().chain([(path, text)]).collect()
}
