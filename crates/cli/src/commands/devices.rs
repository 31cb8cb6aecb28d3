//! `cuda2wasm devices`

use anyhow::Result;
use cuda2wasm_runtime::{Backend, Device, Error};
use serde::Serialize;

use crate::args::Devices;
use crate::console;

#[derive(Serialize)]
struct Entry {
    backend: String,
    /// What `--gpu` calls it.
    index: usize,
    available: bool,
    #[serde(flatten)]
    details: Details,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details {
    Present {
        description: String,
        software: bool,
        threads: Option<usize>,
        memory_bytes: Option<u64>,
        largest_buffer_bytes: u64,
    },
    Absent {
        reason: String,
    },
}

pub(crate) fn devices(args: &Devices) -> Result<()> {
    let entries: Vec<_> = Backend::ALL.into_iter().flat_map(entries_of).collect();
    console::result(&if args.json {
        serde_json::json!({ "devices": entries }).to_string()
    } else {
        entries.iter().map(Entry::line).collect::<Vec<_>>().join("\n")
    })
}

/// Each device of one kind, or why there is none.
fn entries_of(backend: Backend) -> impl Iterator<Item = Entry> {
    let most = if matches!(backend, Backend::WebGpu | Backend::Cuda) { usize::MAX } else { 1 };
    let entries = (0..most).map(move |index| Entry::probe(backend, index));
    entries.take_while(|entry| entry.available || entry.index == 0)
}

/// Why a device did not open, for a line that already names its back end.
pub(super) fn absence(error: Error) -> String {
    match error {
        Error::Unavailable { reason, .. } => reason,
        error => error.to_string(),
    }
}

impl Entry {
    fn probe(backend: Backend, index: usize) -> Self {
        let device = Device::builder().backend(backend).index(index).build();
        let available = device.is_ok();
        let details = match device.map(|device| (device.properties(), device.statistics().limit)) {
            Ok((properties, limit)) => Details::Present {
                description: properties.description,
                software: properties.software,
                threads: properties.threads,
                memory_bytes: (limit != u64::MAX).then_some(limit),
                largest_buffer_bytes: properties.largest_buffer,
            },
            Err(error) => Details::Absent { reason: absence(error) },
        };
        Self { backend: backend.to_string(), index, available, details }
    }

    fn line(&self) -> String {
        let details = match &self.details {
            Details::Present {
                description,
                software,
                threads,
                memory_bytes,
                largest_buffer_bytes,
            } => {
                let kind = match threads {
                    Some(1) => "1 thread".into(),
                    Some(threads) => format!("{threads} threads"),
                    None if *software => format!("GPU {}, in software", self.index),
                    None => format!("GPU {}", self.index),
                };
                match memory_bytes {
                    Some(bytes) => format!("{description} ({kind}, up to {} MiB)", bytes >> 20),
                    None => {
                        format!(
                            "{description} ({kind}, {} MiB a buffer)",
                            largest_buffer_bytes >> 20
                        )
                    }
                }
            }
            Details::Absent { reason } => format!("unavailable: {reason}"),
        };
        format!("{:<10} {details}", self.backend)
    }
}
