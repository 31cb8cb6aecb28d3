//! The first and last values of an array, on one line.

use anyhow::Result;
use cuda2wasm_format::{DataType, Field};
use cuda2wasm_runtime::Slice;

use super::{Array, number};

/// How many numbers are shown at each end of a longer array.
const NUMBERS: usize = 8;
/// The same for structs.
const STRUCTS: usize = 2;

/// Such as `float[1000] = [0, 1, ..., 999]`.
pub(super) fn array(array: &Array<&Slice<u8>>) -> Result<String> {
    let element = array.shown_element();
    let count = array.buffer.len() / element.size().max(1) as usize;
    Ok(array.buffer.read(|bytes| match array.header.shape[..] {
        [] if count == 1 => format!("{element} = {}", value(&element, bytes)),
        _ => format!("{element}[{count}] = {}", list(&element, count, bytes)),
    })?)
}

fn list(element: &DataType, count: usize, bytes: &[u8]) -> String {
    let ends = if matches!(element, DataType::Scalar(_)) { NUMBERS } else { STRUCTS };
    let size = element.size() as usize;
    let item = |index: usize| value(element, &bytes[index * size..][..size]);
    let items: Vec<_> = if count <= 2 * ends {
        (0..count).map(item).collect()
    } else {
        (0..ends).map(item).chain(["...".into()]).chain((count - ends..count).map(item)).collect()
    };
    format!("[{}]", items.join(", "))
}

fn value(ty: &DataType, bytes: &[u8]) -> String {
    match ty {
        DataType::Scalar(scalar) => number::show(*scalar, bytes),
        DataType::Pointer { .. } | DataType::Opaque(_) => {
            format!("{:#x}", number::load_bits(bytes))
        }
        DataType::Array { element, length } => list(element, *length as usize, bytes),
        DataType::Struct(layout) => {
            let fields = layout.fields.iter().map(|Field { name, offset, ty }| {
                let value = value(ty, &bytes[*offset as usize..][..ty.size() as usize]);
                if layout.vector { value } else { format!("{name}: {value}") }
            });
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}
