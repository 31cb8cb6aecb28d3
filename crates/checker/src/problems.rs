//! What has gone wrong in a launch, before it is put into words.

use std::mem::{self, Discriminant};

use rustc_hash::FxHashMap;

use crate::marks::Origin;
use crate::objects::ObjectId;
use crate::race::Manner;
use crate::sites::Site;

/// A thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Actor {
    /// How many blocks started before its own.
    pub block: u64,
    pub rank: u32,
}

/// An access to memory.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub site: Site,
    pub manner: Manner,
    pub address: u64,
    pub size: u32,
    /// The alignment that its type promises.
    pub align: u32,
}

/// How an undefined value came to matter.
#[derive(Clone, Copy, Debug)]
pub enum Usage {
    Branch,
    Address,
    Stored,
    Printed,
    /// As a mask, a lane or a barrier's vote.
    Waiting,
}

/// Another thread, and where it is or was.
#[derive(Clone, Copy, Debug)]
pub struct Other {
    pub site: Site,
    pub actor: Actor,
}

#[derive(Clone, Copy, Debug)]
pub enum Problem {
    OutOfBounds(Touch, Option<ObjectId>),
    Freed(Touch, ObjectId),
    FreedTwice(ObjectId),
    Misaligned(Touch, ObjectId),
    Race(Touch, ObjectId, Other, Manner),
    Undefined(Origin, Usage),
    /// Another thread waits at another barrier.
    SplitBarrier(Other),
    /// Another thread has gone past the barrier, and written memory there.
    SkippedBarrier(Other),
    /// With the mask, which leaves out the thread's own lane.
    Uninvited(u32),
    /// The mask names a lane that waits somewhere else.
    Absent(u32, Other),
    /// The mask names a lane that has gone past, and written memory there.
    SkippedWarpOp(u32, Other),
}

/// The first time that a problem came up at a site.
pub struct Occurrence {
    pub problem: Problem,
    pub site: Site,
    pub actor: Actor,
    pub count: u64,
}

#[derive(Default)]
pub struct Problems {
    pub all: Vec<Occurrence>,
    indices: FxHashMap<(Discriminant<Problem>, Site, Site), usize>,
}

impl Problems {
    #[cold]
    pub fn add(&mut self, site: Site, actor: Actor, problem: Problem) {
        let other = match problem {
            Problem::Race(_, _, other, _) | Problem::SplitBarrier(other) => other.site,
            Problem::Undefined(Origin::Read { site, .. } | Origin::Shuffle { site, .. }, _) => site,
            _ => Site::default(),
        };
        let key = (mem::discriminant(&problem), site, other);
        let index = *self.indices.entry(key).or_insert_with(|| {
            self.all.push(Occurrence { problem, site, actor, count: 0 });
            self.all.len() - 1
        });
        self.all[index].count += 1;
    }
}
