//! Whether the threads that wait for each other agree on where, and with which mask.

use std::mem;

use cuda2wasm_format::abi;
use cuda2wasm_interp::{WarpOp, lanes_in};

use crate::marks::{Mark, Origin, Taints};
use crate::problems::{Actor, Other, Problem, Problems};
use crate::sites::{Site, Sites};

const WARP: usize = abi::WARP_SIZE as usize;

/// Where a thread last stopped.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    Barrier(Site),
    WarpOp(Call),
    /// With its last write to shared or global memory.
    Returned(Site),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Call {
    pub site: Site,
    pub mask: u32,
    pub op: WarpOp<Mark>,
}

/// Judges the threads of one block.
pub struct Judge<'a, 's> {
    pub block: u64,
    /// By rank.
    pub stops: &'a [Stop],
    pub sites: &'a mut Sites<'s>,
    pub problems: &'a mut Problems,
}

impl Judge<'_, '_> {
    fn other(&self, rank: usize) -> Other {
        let (Stop::Barrier(site) | Stop::WarpOp(Call { site, .. }) | Stop::Returned(site)) =
            self.stops[rank];
        Other { site, actor: Actor { block: self.block, rank: rank as u32 } }
    }

    fn blame(&mut self, rank: usize, problem: Problem) {
        let Other { site, actor } = self.other(rank);
        self.problems.add(site, actor, problem);
    }

    /// Every thread has reached a barrier or returned.
    pub fn barrier(&mut self) {
        let mut waiting = self.stops.iter().enumerate().filter_map(|(rank, stop)| match *stop {
            Stop::Barrier(site) => Some((rank, site)),
            _ => None,
        });
        let Some((rank, site)) = waiting.next() else { return };
        if let Some((apart, elsewhere)) = waiting.find(|&(_, other)| other != site) {
            let is_first = self.sites.compare(site, elsewhere).is_lt();
            let [first, second] = if is_first { [rank, apart] } else { [apart, rank] };
            self.blame(first, Problem::SplitBarrier(self.other(second)));
        } else if let Some(gone) = (0..self.stops.len()).find(|&rank| self.has_skipped(rank, site))
        {
            self.blame(rank, Problem::SkippedBarrier(self.other(gone)));
        }
    }

    fn has_skipped(&mut self, rank: usize, site: Site) -> bool {
        matches!(self.stops[rank], Stop::Returned(write)
            if write != Site::default() && self.sites.skips(site, write))
    }

    fn call(&self, rank: usize) -> Call {
        if let Stop::WarpOp(call) = self.stops[rank] { call } else { Call::default() }
    }

    /// The lanes in `group` go on together. Says whether all is well with their masks.
    pub fn warp_op(&mut self, first: usize, group: u32) -> bool {
        let leader = first + group.trailing_zeros() as usize;
        let lead = self.call(leader);
        let mut fault = None;
        for lane in lanes_in(group) {
            let (rank, call) = (first + lane, self.call(first + lane));
            if call.mask >> lane & 1 == 0 {
                fault = fault.or(Some((rank, Problem::Uninvited(call.mask))));
            } else if call.site != lead.site && !self.can_pair(lead, call) {
                let is_first = self.sites.compare(lead.site, call.site).is_lt();
                let [early, late] = if is_first { [leader, rank] } else { [rank, leader] };
                fault = Some((early, Problem::Absent(call.mask, self.other(late))));
            }
        }
        let absent = lanes_in(lead.mask & !group).map(|lane| first + lane);
        for rank in absent.filter(|&rank| rank < self.stops.len()) {
            if !matches!(self.stops[rank], Stop::Returned(_)) {
                fault = Some((leader, Problem::Absent(lead.mask, self.other(rank))));
                break;
            } else if fault.is_none() && self.has_skipped(rank, lead.site) {
                fault = Some((leader, Problem::SkippedWarpOp(lead.mask, self.other(rank))));
            }
        }
        fault.inspect(|&(rank, problem)| self.blame(rank, problem)).is_none()
    }

    /// Since Volta, lanes may meet at operations of one kind in different branches.
    fn can_pair(&mut self, a: Call, b: Call) -> bool {
        match (a.op, b.op) {
            // Lanes that only synchronise lose nothing by meeting at different ones.
            (WarpOp::Sync, WarpOp::Sync) => true,
            (WarpOp::Shuffle { mode, .. }, WarpOp::Shuffle { mode: other, .. })
                if mode != other =>
            {
                false
            }
            (first, second) => {
                mem::discriminant(&first) == mem::discriminant(&second)
                    && !self.sites.skips(a.site, b.site)
                    && !self.sites.skips(b.site, a.site)
            }
        }
    }

    /// The marks of what the lanes in `group` get. `is_sound` is what [`Self::warp_op`] said.
    pub fn results(
        &self,
        first: usize,
        group: u32,
        is_sound: bool,
        taints: &mut Taints,
    ) -> [Mark; WARP] {
        let mut given = [Mark::CLEAN; WARP];
        for lane in lanes_in(group) {
            if let WarpOp::Vote(value) | WarpOp::Shuffle { value, .. } = self.call(first + lane).op
            {
                given[lane] = value.mark;
            }
        }
        let (mut results, mut ballot) = ([Mark::CLEAN; WARP], None);
        for lane in lanes_in(group) {
            let Call { site, mask, op } = self.call(first + lane);
            results[lane] = match op {
                WarpOp::Sync => Mark::CLEAN,
                WarpOp::Vote(_) => *ballot.get_or_insert_with(|| taints.assemble(&given, 1)),
                WarpOp::Shuffle { source, .. } if source.mark.is_tainted() => {
                    taints.with_bits(source.mark, u64::MAX)
                }
                WarpOp::Shuffle { source, .. } if group >> source.bits & 1 != 0 => {
                    given[source.bits as usize]
                }
                WarpOp::Shuffle { source, .. } if is_sound => {
                    taints.add(Origin::Shuffle { site, lane: source.bits as u32, mask })
                }
                WarpOp::Shuffle { .. } => Mark::SPOILED,
            };
        }
        results
    }
}
