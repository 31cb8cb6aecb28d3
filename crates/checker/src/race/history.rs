//! The accesses to some memory that a later one could race with.
//!
//! Each stretch of bytes keeps two writes, two reads and two atomics, chosen to be far apart. With
//! barriers and whole warps alone, whatever races with any earlier access races with one of these.

use super::order::Sight;
use super::{Manner, Record};

const PAGE: usize = 4096;
/// No instruction moves more than 2^4 bytes.
const MAX_SHIFT: u32 = 4;
/// Where each pair starts in [`Page::records`].
const WRITES: usize = 0;
const READS: usize = 2;
const ATOMICS: usize = 4;

#[derive(Default)]
pub struct History {
    pages: Vec<Option<Box<Page>>>,
}

struct Page {
    /// A stretch has 2^shift bytes: the most that every access so far has covered whole.
    shift: u32,
    /// Each has a record for each stretch, as far as it has been needed.
    records: [Vec<Record>; 6],
}

/// What an access met.
#[derive(Default)]
pub struct Outcome {
    /// An access that it races with.
    pub rival: Option<Record>,
    /// Whether there was an atomic or volatile write that its thread did not know of.
    pub is_news: bool,
}

impl History {
    /// Adds an access. `is_silent` tells that a write leaves the bytes as they are.
    #[inline(always)]
    pub fn add(
        &mut self,
        bytes: std::ops::Range<usize>,
        access: Record,
        is_silent: bool,
        sight: &Sight,
    ) -> Outcome {
        let shift = (bytes.start | bytes.end).trailing_zeros().min(MAX_SHIFT);
        let (mut outcome, mut offset) = (Outcome::default(), bytes.start);
        while offset < bytes.end {
            let page = match self.pages.get_mut(offset / PAGE) {
                Some(Some(page)) if page.shift <= shift => page,
                _ => self.prepare(offset / PAGE, shift),
            };
            let index = (offset % PAGE) >> page.shift;
            match access.manner().writes() {
                true => page.write(index, access, is_silent, sight, &mut outcome),
                false => page.read(index, access, sight, &mut outcome),
            }
            offset += 1 << page.shift;
        }
        outcome
    }

    /// Makes a page, or cuts its stretches shorter.
    #[cold]
    fn prepare(&mut self, index: usize, shift: u32) -> &mut Page {
        self.pages.resize_with(self.pages.len().max(index + 1), || None);
        let new = || Box::new(Page { shift, records: Default::default() });
        let page = self.pages[index].get_or_insert_with(new);
        let cuts = page.shift - shift;
        for records in &mut page.records {
            *records = (0..records.len() << cuts).map(|index| records[index >> cuts]).collect();
        }
        page.shift = shift;
        page
    }
}

impl Page {
    #[inline(always)]
    fn pair(&self, first: usize, index: usize) -> [Record; 2] {
        let get = |which: usize| self.records[which].get(index).copied().unwrap_or_default();
        [get(first), get(first + 1)]
    }

    #[inline(always)]
    fn read(&mut self, index: usize, read: Record, sight: &Sight, outcome: &mut Outcome) {
        let writes = self.pair(WRITES, index);
        let known = [sight.knows(writes[0]), sight.knows(writes[1])];
        // Of writes that all store one value, it is enough to know one.
        let is_decided = known != [false; 2] && writes.iter().any(|write| write.is_repetition());
        for (write, known) in writes.into_iter().zip(known) {
            if !known {
                outcome.is_news |= write.manner().signals();
                if !is_decided && write.manner().conflicts(read.manner()) {
                    outcome.rival = Some(write);
                }
            }
        }
        self.meet_atomics(index, read, sight, outcome);
        self.remember(READS, index, read, sight);
    }

    fn write(
        &mut self,
        index: usize,
        mut write: Record,
        is_silent: bool,
        sight: &Sight,
        outcome: &mut Outcome,
    ) {
        for other in self.pair(WRITES, index).into_iter().filter(|&other| !sight.knows(other)) {
            outcome.is_news |= other.manner().signals();
            if is_silent && write.manner() != Manner::Atomic {
                write = write.as_repetition();
            } else if other.manner().conflicts(write.manner()) {
                outcome.rival = Some(other);
            }
        }
        self.meet_atomics(index, write, sight, outcome);
        if !write.is_repetition() {
            let races =
                |&read: &Record| read.manner().conflicts(write.manner()) && !sight.knows(read);
            outcome.rival = outcome.rival.or(self.pair(READS, index).into_iter().find(races));
        }
        let pair = if write.manner() == Manner::Atomic { ATOMICS } else { WRITES };
        self.remember(pair, index, write, sight);
    }

    #[inline(always)]
    fn meet_atomics(&self, index: usize, access: Record, sight: &Sight, outcome: &mut Outcome) {
        if self.records[ATOMICS].is_empty() {
            return;
        }
        for atomic in self.pair(ATOMICS, index).into_iter().filter(|&atomic| !sight.knows(atomic)) {
            outcome.is_news = true;
            if access.manner().conflicts(Manner::Atomic) {
                outcome.rival = Some(atomic);
            }
        }
    }

    #[inline(always)]
    fn remember(&mut self, first: usize, index: usize, new: Record, sight: &Sight) {
        let [oldest, other] = self.pair(first, index);
        // Whatever races with such an access races with the new one too.
        let is_covered =
            |old: Record| sight.is_settled(old) || old.manner() <= new.manner() && sight.knows(old);
        let distance = |record: Record| match sight.is_own(record) == sight.is_own(oldest) {
            true => u32::BITS - (record.rank() ^ oldest.rank()).leading_zeros(),
            false => u32::BITS,
        };
        if is_covered(oldest) {
            self.set(first, index, new);
            if other != Record::default() && is_covered(other) {
                self.set(first + 1, index, Record::default());
            }
        } else if new.manner() > Manner::Atomic
            || (new.manner(), distance(new)) > (other.manner(), distance(other))
            || is_covered(other)
        {
            self.set(first + 1, index, new);
        }
    }

    #[inline(always)]
    fn set(&mut self, which: usize, index: usize, record: Record) {
        let records = &mut self.records[which];
        if index >= records.len() {
            records.resize((index + 1).next_power_of_two(), Record::default());
        }
        records[index] = record;
    }
}
