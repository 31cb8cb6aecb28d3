//! Turns a `Copy` or `Zero` of a slot into loads and stores of its fields, so that it can be split.
//!
//! The fields are found from how the slot is accessed, and pass along copies to other slots.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use cuda2wasm_ir::{Function, Inst, MemType, Op, Slot};

use super::expand_copies::{move_pieces, size_and_align, untyped_piece};
use super::{Context, MAX_PROMOTED_SIZE};
use crate::analysis::{Place, SlotUses};
use crate::edit::rewrite;

/// For each slot, the type of the field at each offset.
type Fields = SecondaryMap<Slot, BTreeMap<u32, MemType>>;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let uses = SlotUses::new(function);
    let can_split = |slot: Slot| {
        let usage = uses.usage[slot];
        usage.is_fixed() && usage.copied && function.slots[slot].size <= MAX_PROMOTED_SIZE
    };
    if !function.slots.keys().any(can_split) {
        return false;
    }
    let fields = find_fields(function, &uses);
    rewrite(&mut function.body, &mut function.types, &mut |builder, inst| {
        let places = || inst.args.iter().filter_map(|&pointer| uses.place(pointer));
        if let Some((size, align)) = size_and_align(inst.op)
            && let Some(place) = places().find(|place| can_split(place.slot))
        {
            // Narrow fields go to and from real memory in whole words.
            let in_words = align >= 4 && places().count() < inst.args.len();
            let pieces = pieces(&fields[place.slot], place.offset, size, in_words);
            move_pieces(builder, &inst.args, align, &pieces);
        } else {
            builder.insts.push(inst);
        }
    });
    true
}

fn find_fields(function: &Function, uses: &SlotUses) -> Fields {
    let mut found = Vec::new();
    // For each slot: the ranges that are copied, and the places at the other end.
    let mut links = SecondaryMap::<Slot, Vec<(std::ops::Range<u32>, Place)>>::new();
    let place = |inst: &Inst, index: usize| {
        let small = |size| size <= MAX_PROMOTED_SIZE;
        uses.place(inst.args[index])
            .filter(|p| small(p.offset) && small(function.slots[p.slot].size))
    };
    function.body.walk(&mut |inst| match inst.op {
        Op::Load(access) | Op::Store(access) => found.extend(place(inst, 0).zip(Some(access.ty))),
        Op::Copy { size, .. } if let (Some(a), Some(b)) = (place(inst, 0), place(inst, 1)) => {
            for (here, there) in [(a, b), (b, a)] {
                links[here.slot].push((here.offset..here.offset.saturating_add(size), there));
            }
        }
        _ => {}
    });
    let (mut fields, mut work) = (Fields::new(), std::collections::VecDeque::from(found));
    while let Some((Place { slot, offset }, ty)) = work.pop_front() {
        if offset >= function.slots[slot].size || fields[slot].contains_key(&offset) {
            continue;
        }
        fields[slot].insert(offset, ty);
        for (range, there) in links[slot].iter().filter(|link| link.0.contains(&offset)) {
            work.push_back((Place { offset: there.offset + offset - range.start, ..*there }, ty));
        }
    }
    fields
}

/// The types that, one after another, cover `size` bytes from `start`.
fn pieces(fields: &BTreeMap<u32, MemType>, start: u32, size: u32, in_words: bool) -> Vec<MemType> {
    let (mut pieces, mut at, end) = (Vec::new(), start, start + size);
    while at < end {
        let fits = |&(&offset, ty): &(&u32, &MemType)| {
            offset + ty.size() <= end && (ty.size() >= 4 || !in_words)
        };
        let ty = match fields.range(at..end.min(at + 4)).find(fits) {
            Some((&offset, &ty)) if offset == at => ty,
            Some((&offset, _)) => untyped_piece(offset - at),
            None => untyped_piece(end - at),
        };
        pieces.push(ty);
        at += ty.size();
    }
    pieces
}
