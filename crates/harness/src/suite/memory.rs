//! Whether the host has room for a case. Linux grants any allocation, and kills the process later.

use std::fs;

/// The bytes that this process can still use, where the system tells.
pub(super) fn available() -> Option<u64> {
    let machine = field("/proc/meminfo", "MemAvailable:").map(|kib| kib << 10);
    let container = field("/sys/fs/cgroup/memory.max", "").map(|limit| {
        limit.saturating_sub(field("/sys/fs/cgroup/memory.stat", "anon ").unwrap_or_default())
    });
    machine.into_iter().chain(container).min()
}

/// The number after `label`, on the first line of a file that starts with it.
fn field(path: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(path).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
