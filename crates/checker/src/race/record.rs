//! One access, in eight bytes.

use crate::sites::Site;

/// How an access was made. Among reads and among writes, each races with all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::FromRepr)]
#[repr(u8)]
pub enum Manner {
    /// A volatile or atomic read of a flag.
    Poll,
    /// A volatile read of data, or a guess for `atomicCAS`.
    Glance,
    Read,
    Atomic,
    VolatileWrite,
    Write,
}

impl Manner {
    #[inline]
    pub fn writes(self) -> bool {
        self >= Self::Atomic
    }

    /// Whether it is a write that another thread may wait for.
    #[inline]
    pub fn signals(self) -> bool {
        matches!(self, Self::Atomic | Self::VolatileWrite)
    }

    /// Whether the two race, unless something orders them.
    #[inline]
    pub fn conflicts(self, other: Self) -> bool {
        match (self.min(other), self.max(other)) {
            (Self::Poll | Self::Atomic, stronger) => stronger == Self::Write,
            (Self::Glance, stronger) => stronger >= Self::VolatileWrite,
            (_, stronger) => stronger.writes(),
        }
    }
}

/// An access. The default stands for none, and was made before any other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record(u64);

const MANNER: u32 = 1;
const RANK: u32 = MANNER + 3;
const SITE: u32 = RANK + 10;
const TIME: u32 = SITE + 17;

impl Record {
    /// The latest time that one can hold.
    pub const MAX_TIME: u64 = u64::MAX >> TIME;

    /// A site whose number is too large is recorded as nowhere.
    #[inline]
    pub fn new(manner: Manner, rank: u32, site: Site, time: u64) -> Self {
        let site = if site.0 >> (TIME - SITE) == 0 { u64::from(site.0) } else { 0 };
        Self(time << TIME | site << SITE | u64::from(rank) << RANK | (manner as u64) << MANNER)
    }

    #[inline]
    fn field(self, start: u32, end: u32) -> u32 {
        (self.0 >> start) as u32 & ((1 << (end - start)) - 1)
    }

    /// The same, as a write of the value that another thread was writing too.
    #[inline]
    pub fn as_repetition(self) -> Self {
        Self(self.0 | 1)
    }

    #[inline]
    pub fn is_repetition(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline]
    pub fn manner(self) -> Manner {
        Manner::from_repr(self.field(MANNER, RANK) as u8).unwrap_or(Manner::Write)
    }

    #[inline]
    pub fn rank(self) -> u32 {
        self.field(RANK, SITE)
    }

    pub fn site(self) -> Site {
        Site(self.field(SITE, TIME))
    }

    /// It also tells the block, since only one runs at a time.
    #[inline]
    pub fn time(self) -> u64 {
        self.0 >> TIME
    }
}
