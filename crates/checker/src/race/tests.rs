//! The bounded history, against one that keeps every access.

use std::ops::Range;

use fastrand::Rng;

use super::{BlockOrder, History, Manner, Order, Record, Scope};
use crate::sites::Site;

/// An access, with how many barriers its block and its warp had passed.
struct Access {
    bytes: Range<usize>,
    manner: Manner,
    block: u32,
    rank: u32,
    barriers: u32,
    warp_syncs: u32,
}

impl Access {
    fn races_with(&self, later: &Self) -> bool {
        let in_warp = self.rank / 32 == later.rank / 32 && self.warp_syncs < later.warp_syncs;
        let in_block = self.rank == later.rank || self.barriers < later.barriers || in_warp;
        let overlap = self.bytes.start < later.bytes.end && later.bytes.start < self.bytes.end;
        let manners = [self.manner, later.manner];
        let commute = manners == [Manner::Read; 2] || manners == [Manner::Atomic; 2];
        overlap && !commute && !(self.block == later.block && in_block)
    }
}

/// Makes random accesses up to the first race, and says whether there was one.
fn run(random: &mut Rng, reach: Scope) -> bool {
    let (mut order, mut own) = (Order::default(), BlockOrder::default());
    let (mut history, mut all) = (History::default(), Vec::<Access>::new());
    let usual = [Manner::Read, Manner::Atomic][random.usize(..2)];
    for block in 0..2 {
        order.start_block(&mut own);
        order.resume_block(&own);
        all.retain(|_| reach == Scope::Device);
        let (mut barriers, mut warp_syncs) = (0, [0; 2]);
        for _ in 0..random.u32(..24) {
            let rank = [0, 1, 2, 32, 33][random.usize(..5)];
            let warp = rank as usize / 32;
            let manner = match random.u32(..16) {
                0..2 => {
                    order.pass_barrier(&mut own, 64);
                    barriers += 1;
                    continue;
                }
                2..6 => {
                    order.meet(&mut own, rank / 32 * 32, u32::MAX);
                    warp_syncs[warp] += 1;
                    continue;
                }
                6..8 => [Manner::Read, Manner::Atomic, Manner::Write][random.usize(..3)],
                _ => usual,
            };
            let size = 1 << random.u32(..4);
            let start = random.usize(..8) / size * size;
            let (bytes, warp_syncs) = (start..start + size, warp_syncs[warp]);
            let record = Record::new(manner, rank, Site::default(), order.now());
            let found =
                history.add(bytes.clone(), record, false, &order.sight(&own, rank, 0, reach));
            let access = Access { bytes, manner, block, rank, barriers, warp_syncs };
            let races = all.iter().any(|earlier| earlier.races_with(&access));
            assert_eq!(found.rival.is_some(), races);
            if races {
                return true;
            }
            all.push(access);
        }
    }
    false
}

#[test]
fn with_barriers_and_whole_warps_the_first_race_is_found_and_no_other() {
    let random = &mut Rng::with_seed(1);
    for reach in [Scope::Block, Scope::Device] {
        let racy = (0..20_000).filter(|_| run(random, reach)).count();
        assert!((10_000..19_000).contains(&racy), "{racy}");
    }
}
