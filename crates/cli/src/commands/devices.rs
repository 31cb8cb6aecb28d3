//! `cuda2wasm devices`

use anyhow::Result;
use clap::ValueEnum;
use cuda2wasm_runtime::Device;
use serde::Serialize;

use crate::args::{BackendName, Devices};
use crate::console;

#[derive(Serialize)]
struct Entry {
    backend: String,
    available: bool,
    #[serde(flatten)]
    details: Details,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Details {
    Present { description: String, threads: usize, memory_bytes: u64 },
    Absent { reason: String },
}

pub(crate) fn devices(args: &Devices) -> Result<()> {
    let names = BackendName::value_variants().iter().filter(|&&name| name != BackendName::Auto);
    let entries: Vec<_> = names.copied().map(Entry::probe).collect();
    console::result(&if args.json {
        serde_json::json!({ "devices": entries }).to_string()
    } else {
        entries.iter().map(Entry::line).collect::<Vec<_>>().join("\n")
    })
}

impl Entry {
    fn probe(name: BackendName) -> Self {
        let device =
            name.resolve().and_then(|backend| Ok(Device::builder().backend(backend).build()?));
        let details = match &device {
            Ok(device) => {
                let (properties, memory_bytes) = (device.properties(), device.statistics().limit);
                let (description, threads) = (properties.description, properties.threads);
                Details::Present { description, threads, memory_bytes }
            }
            Err(error) => Details::Absent { reason: format!("{error:#}") },
        };
        Self { backend: name.to_string(), available: device.is_ok(), details }
    }

    fn line(&self) -> String {
        let details = match &self.details {
            Details::Present { description, threads, memory_bytes } => {
                let plural = if *threads == 1 { "" } else { "s" };
                format!(
                    "{description} ({threads} thread{plural}, up to {} MiB)",
                    memory_bytes >> 20
                )
            }
            Details::Absent { reason } => format!("unavailable: {reason}"),
        };
        format!("{:<10} {details}", self.backend)
    }
}
