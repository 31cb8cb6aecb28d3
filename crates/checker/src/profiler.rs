//! Counts what each line would cost on a GPU.
//!
//! Lanes run one at a time here, so each one's steps are recorded. They are then replayed as a
//! warp runs them: the lanes at the earliest place go first, and together.

use std::collections::BTreeMap;

use cuda2wasm_format::abi;
use cuda2wasm_ir::SourceMap;

use crate::problems::Touch;
use crate::race::Scope;
use crate::sites::{Site, Sites};
use crate::{Cost, Operation};

const WARP: usize = abi::WARP_SIZE as usize;
/// Global memory moves in aligned sectors of this many bytes.
const SECTOR: u64 = 32;
/// Shared memory has this many banks, of which each serves one word in a pass.
const BANKS: usize = 32;
const BANK_WORD: u64 = 4;
/// The most bytes that an instruction moves for one lane.
const WIDEST: u32 = 16;
/// A lane's steps past this many, between two barriers, are not counted.
const MAX_STEPS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Access {
        operation: Operation,
        address: u64,
        size: u8,
    },
    Branch(bool),
    /// The end of a loop's body, where its lanes wait for each other.
    Repeat,
}

impl Action {
    fn operation(self) -> Option<Operation> {
        match self {
            Self::Access { operation, .. } => Some(operation),
            Self::Branch(_) => Some(Operation::Branch),
            Self::Repeat => None,
        }
    }
}

#[derive(Default)]
pub struct Profiler {
    /// The steps of the running warp's lanes.
    lanes: [Vec<(Site, Action)>; WARP],
    /// Requests, their cost and its least possible value.
    totals: BTreeMap<(Site, Operation), [u64; 3]>,
}

impl Profiler {
    pub fn record(&mut self, rank: u32, site: Site, action: Action) {
        let steps = &mut self.lanes[rank as usize % WARP];
        if steps.len() < MAX_STEPS {
            steps.push((site, action));
        }
    }

    /// A struct moves in pieces as wide as its alignment.
    pub fn access(&mut self, rank: u32, touch: &Touch, reach: Scope) {
        let operation = match (reach, touch.manner.writes()) {
            (Scope::Device, false) => Operation::GlobalRead,
            (Scope::Device, true) => Operation::GlobalWrite,
            (Scope::Block, false) => Operation::SharedRead,
            (Scope::Block, true) => Operation::SharedWrite,
        };
        let width = touch.align.min(WIDEST);
        for offset in (0..touch.size).step_by(width as usize) {
            let (address, size) = (touch.address + u64::from(offset), width as u8);
            self.record(rank, touch.site, Action::Access { operation, address, size });
        }
    }

    /// Counts the steps so far, and forgets them.
    pub fn replay(&mut self, sites: &Sites) {
        let mut rests = self.lanes.each_ref().map(Vec::as_slice);
        let mut together = Vec::new();
        loop {
            let heads = rests.iter().filter_map(|rest| rest.first());
            let earlier = |a: &&(Site, Action), b: &&(Site, Action)| match a.0 == b.0 {
                true => std::cmp::Ordering::Equal,
                false => sites.compare(a.0, b.0),
            };
            let Some(&(site, first)) = heads.min_by(earlier) else { break };
            together.clear();
            for (lane, rest) in rests.iter_mut().enumerate() {
                if let [(own, action), after @ ..] = *rest
                    && (*own, action.operation()) == (site, first.operation())
                {
                    together.push((lane, *action));
                    *rest = after;
                }
            }
            let Some(operation) = first.operation() else { continue };
            let [cost, least] = match operation {
                Operation::GlobalRead | Operation::GlobalWrite => sectors(&together),
                Operation::SharedRead | Operation::SharedWrite => passes(&together),
                Operation::Branch => [1 + u64::from(together.iter().any(|it| it.1 != first)), 1],
            };
            let totals = self.totals.entry((site, operation)).or_default();
            *totals = [totals[0] + 1, totals[1] + cost, totals[2] + least];
        }
        self.lanes.iter_mut().for_each(Vec::clear);
    }

    pub fn costs(&self, sites: &Sites, sources: &std::sync::Arc<SourceMap>) -> Vec<Cost> {
        let cost =
            |(&(site, operation), &counts)| Cost::new(sites.span(site), sources, operation, counts);
        self.totals.iter().filter_map(cost).collect()
    }
}

/// The distinct aligned units of `unit` bytes that some lanes access.
fn units(lanes: &[(usize, Action)], unit: u64) -> Vec<u64> {
    let mut units = Vec::new();
    for (_, action) in lanes {
        if let Action::Access { address, size, .. } = *action {
            units.extend(address / unit..=(address + u64::from(size) - 1) / unit);
        }
    }
    units.sort_unstable();
    units.dedup();
    units
}

fn width(lanes: &[(usize, Action)]) -> u64 {
    if let [(_, Action::Access { size, .. }), ..] = lanes { (*size).into() } else { 1 }
}

/// The sectors that a request touches, and the fewest that could hold its bytes.
fn sectors(lanes: &[(usize, Action)]) -> [u64; 2] {
    let bytes = units(lanes, width(lanes)).len() as u64 * width(lanes);
    [units(lanes, SECTOR).len() as u64, bytes.div_ceil(SECTOR)]
}

/// The passes that a request takes, and those without conflicts. Wide accesses go by half or
/// quarter warps, and lanes that name the same word share it.
fn passes(lanes: &[(usize, Action)]) -> [u64; 2] {
    let at_once = WARP / width(lanes).div_ceil(BANK_WORD) as usize;
    let parts = lanes.chunk_by(|a, b| a.0 / at_once == b.0 / at_once).map(|part| {
        let mut words = [0; BANKS];
        units(part, BANK_WORD).iter().for_each(|word| words[(word % BANKS as u64) as usize] += 1);
        words.into_iter().max().unwrap_or(0)
    });
    parts.fold([0, 0], |[cost, least], passes| [cost + passes, least + 1])
}
