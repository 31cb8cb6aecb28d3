//! Where a device's time went.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// Something that a device spends time on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Activity {
    /// Running the kernel of this name.
    Launch(String),
    /// A copy from the host.
    Upload,
    /// A copy to the host.
    Download,
    /// A copy within the device.
    Copy,
    /// Setting every element of a buffer.
    Fill,
}

/// The sums for one [`Activity`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// How often it was done.
    pub count: u64,
    /// The bytes that were moved.
    pub bytes: u64,
    /// How long it took. For a launch, this is what [`Kernel::time`](crate::Kernel::time) gives.
    pub time: Duration,
}

/// The launches and transfers of a device that was built with [`profile`](crate::Builder::profile).
/// It displays as a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile(BTreeMap<Activity, Totals>);

impl Profile {
    /// The sums for one activity, which are zero if it never happened.
    pub fn totals(&self, activity: &Activity) -> Totals {
        self.0.get(activity).copied().unwrap_or_default()
    }

    /// Each activity that happened, launches first.
    pub fn iter(&self) -> impl Iterator<Item = (&Activity, &Totals)> {
        self.0.iter()
    }

    pub(crate) fn add(&mut self, activity: Activity, bytes: usize, time: Duration) {
        let totals = self.0.entry(activity).or_default();
        totals.count += 1;
        totals.bytes += bytes as u64;
        totals.time += time;
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{:>10} {:>8} {:>12}  activity", "time", "count", "bytes")?;
        self.iter().try_for_each(|(activity, Totals { count, bytes, time })| {
            let activity = match activity {
                Activity::Launch(kernel) => format!("launch {kernel}"),
                transfer => format!("{transfer:?}").to_lowercase(),
            };
            writeln!(f, "{time:>10.2?} {count:>8} {bytes:>12}  {activity}")
        })
    }
}
