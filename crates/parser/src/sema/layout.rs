//! Sizes, alignments and offsets, by the Itanium C++ ABI that nvcc follows on 64-bit Linux.

use cuda2wasm_ir::Span;

use super::class::Base;
use super::entity::{Class, Field};
use super::scope::Scope;
use super::subobjects::Subobject;
use super::template::{self, Given};
use super::types::{Arg, Kind, Length, Type};
use super::{class, constant, special, virtuals};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::syntax::ast::Attribute;

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
    /// The size without the padding at the end that a derived class may use.
    pub data_size: u32,
}

/// Where a field is. A bit-field lies within one unit, an unsigned integer of `unit` bytes.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub offset: u32,
    pub unit: u32,
    pub shift: u32,
}

/// The layout of a type that is needed at `span`. A reference has a pointer's.
pub fn of(ty: Type, span: Span) -> Result<Layout> {
    let layout = of_kind(ty, span)?;
    Ok(Layout { align: ty.align.0.map_or(layout.align, |align| align.get().into()), ..layout })
}

fn of_kind(ty: Type, span: Span) -> Result<Layout> {
    let scalar = |size| Ok(Layout { size, align: size, data_size: size });
    match ty.kind {
        Kind::Nullptr | Kind::Pointer(_) | Kind::Reference(..) => scalar(8),
        Kind::MemberPointer([_, member]) if member.function().is_some() => {
            Ok(Layout { size: 16, align: 8, data_size: 16 })
        }
        Kind::MemberPointer(_) => scalar(8),
        Kind::Class(class) => {
            class::complete(class, span)?;
            class.ask_at(&class.layout, span, || of_class(class))
        }
        Kind::Array(element, Length::Known(length)) => {
            let Layout { size, align, .. } = of(*element, span)?;
            let size = u64::from(size).saturating_mul(length);
            limits::OBJECT_BYTES.check(size, span)?;
            Ok(Layout { size: size as u32, align, data_size: size as u32 })
        }
        _ => match ty.representation() {
            Some(arithmetic) => scalar(arithmetic.facts().size),
            None => bail!(span, "`{ty}` has no size"),
        },
    }
}

/// The size of an element in each of an array's dimensions, outermost first.
pub fn strides(mut ty: Type, span: Span) -> Result<Vec<u32>> {
    let mut strides = Vec::new();
    while let Kind::Array(&element, _) = ty.kind {
        strides.push(of(element, span)?.size);
        ty = element;
    }
    Ok(strides)
}

/// Like [`of`], but an array of unknown length counts as empty.
pub fn of_storage(ty: Type, span: Span) -> Result<Layout> {
    match ty.kind {
        Kind::Array(element, Length::Unknown) => {
            Ok(Layout { size: 0, data_size: 0, ..of(*element, span)? })
        }
        _ => of(ty, span),
    }
}

pub fn position<'a>(field: &Field<'a>) -> Result<Position> {
    of(field.class.into(), field.span).map(|_| field.position.get())
}

/// The layout of a class without its virtual bases.
pub fn as_base<'a>(class: &'a Class<'a>, span: Span) -> Result<Layout> {
    let complete = of(class.into(), span)?;
    Ok(class.layout_as_base.get().unwrap_or(complete))
}

/// Where a base class or anonymous member `part` is within `whole`.
pub fn find_part<'a>(
    whole: &'a Class<'a>,
    part: &'a Class<'a>,
    span: Span,
) -> Result<Option<Subobject<'a>>> {
    find_within(Subobject::whole(whole), part, span)
}

fn find_within<'a>(
    outer: Subobject<'a>,
    part: &'a Class<'a>,
    span: Span,
) -> Result<Option<Subobject<'a>>> {
    let whole = outer.class;
    if whole == part {
        return Ok(Some(outer));
    }
    of(whole.into(), span)?;
    let bases = class::bases(whole)?.iter().map(|base| outer.base(base));
    let anonymous = class::fields(whole)?.iter().filter_map(|field| {
        let offset = outer.offset + field.position.get().offset;
        Some(Subobject { class: field.anonymous_class()?, offset, ..outer })
    });
    let mut found = None;
    for inner in bases.chain(anonymous) {
        if let Some(one) = find_within(inner, part, span)?
            && found.replace(one).is_some_and(|other| other != one)
        {
            bail!(span, "`{whole}` has more than one `{part}` among its bases");
        }
    }
    Ok(found)
}

/// The largest alignment that `attributes` ask for, or 1.
pub fn requested_alignment<'a>(scope: &'a Scope<'a>, attributes: &[Attribute<'a>]) -> Result<u32> {
    const LARGEST_USEFUL: u32 = 16;
    const LARGEST: i128 = 1 << 15;
    attributes.iter().try_fold(1, |largest: u32, attribute| {
        let operand = match *attribute {
            Attribute::Aligned(Some(operand)) => operand,
            Attribute::Aligned(None) => return Ok(largest.max(LARGEST_USEFUL)),
            _ => return Ok(largest),
        };
        let span = template::span_of(operand);
        let align = match template::argument(scope, operand)? {
            Given::Arg(Arg::Type(ty)) => of(ty, span)?.align.into(),
            Given::Value(value) => constant::integer(scope.cx, value.expr()?)?,
            Given::Arg(_) => -1,
        };
        if !(0..=LARGEST).contains(&align) || align.count_ones() > 1 {
            bail!(span, "an alignment must be a power of two, at most {LARGEST}");
        }
        Ok(largest.max(align as u32))
    })
}

fn is_packed(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| matches!(attribute, Attribute::Packed))
}

/// Whether a field takes no more room than a base class of its type would.
fn may_overlap(field: &Field) -> bool {
    field.attributes.iter().any(|attribute| matches!(attribute, Attribute::NoUniqueAddress))
}

/// A class as its parts are added.
struct Record<'a> {
    class: &'a Class<'a>,
    /// Bits taken by parts that hold data.
    used_bits: u64,
    /// Bytes up to the end of any part.
    size: u64,
    align: u32,
    /// What `#pragma pack` allows.
    most_align: u32,
    /// The empty classes placed so far. Two of one type may not share an address.
    empties: Vec<(&'a Class<'a>, u64)>,
}

fn of_class<'a>(class: &'a Class<'a>) -> Result<Layout> {
    let definition = class::complete(class, class.span)?;
    let attributes = definition.spec.map_or(&[][..], |spec| spec.attributes);
    let start = definition.spec.and_then(|spec| spec.body).map(|body| body.start as usize);
    let most_align = start.and_then(|start| class.cx().unit.packing_at(start)).unwrap_or(u32::MAX);
    let mut record =
        Record { class, used_bits: 0, size: 0, align: 1, most_align, empties: Vec::new() };

    let primary = virtuals::primary_base(class)?;
    if primary.is_none() && virtuals::is_dynamic(class)? {
        record.place(Type::LONG, 8, 8)?;
    }
    let is_other =
        |base: &&Base<'a>| !base.is_virtual && primary.is_none_or(|it| it.class != base.class);
    for base in primary.into_iter().chain(class::bases(class)?.iter().filter(is_other)) {
        base.offset.set(record.place_base(base.class, as_base(base.class, class.span)?)?);
    }
    for field in class::fields(class)? {
        let layout = of_storage(field.ty, field.span)?;
        let packed = is_packed(attributes) || is_packed(field.attributes);
        let natural = if packed { 1 } else { layout.align };
        let align = natural.max(requested_alignment(definition.scope, field.attributes)?);
        field.position.set(match field.width {
            Some(width) => record.place_bits(field, width, layout.size, align)?,
            None if let Some(inner) = field.ty.class().filter(|_| may_overlap(field)) => Position {
                offset: record.place_base(inner, Layout { align, ..layout })?,
                ..Position::default()
            },
            None => Position {
                offset: record.place(field.ty, layout.size, align)?,
                ..Position::default()
            },
        });
    }
    record.align = record.align.max(requested_alignment(definition.scope, attributes)?);
    if !class::virtual_bases(class)?.is_empty() {
        record.place_virtual_bases()?;
    }
    let align = record.align;
    let is_sizeless =
        record.size == 0 && class::fields(class)?.iter().any(|field| field.width.is_none());
    let size = record.size.max(u64::from(!is_sizeless)).next_multiple_of(align.into());
    limits::OBJECT_BYTES.check(size, class.span)?;
    let keeps_padding = record.used_bits > 0 && special::is_plain(class)?;
    let data_size = if keeps_padding { size } else { record.used_bits.div_ceil(8) };
    let layout = Layout { size: size as u32, align, data_size: data_size as u32 };
    // An assertion may ask for the size of the class that it is in.
    class.layout.settle(layout);
    class::check_assertions(definition).map(|()| layout)
}

impl<'a> Record<'a> {
    fn next_bit(&self) -> u64 {
        if self.class.is_union() { 0 } else { self.used_bits }
    }

    fn occupy(&mut self, end_bit: u64) -> Result<()> {
        self.used_bits = self.used_bits.max(end_bit);
        self.size = self.size.max(end_bit.div_ceil(8));
        limits::OBJECT_BYTES.check(self.size, self.class.span)
    }

    /// The first offset from `start` at which no empty class in `ty` meets another of its type.
    fn free_offset(&mut self, ty: Type<'a>, start: u64, align: u32) -> Result<u64> {
        let align = align.min(self.most_align);
        self.align = self.align.max(align);
        let mut offset = start.next_multiple_of(align.into());
        let mut leading = Vec::new();
        leading_empties(ty, &mut leading)?;
        while !self.class.is_union()
            && leading.iter().any(|&class| self.empties.contains(&(class, offset)))
        {
            offset = (offset + 1).max(self.used_bits.div_ceil(8)).next_multiple_of(align.into());
        }
        self.empties.retain(|&(_, at)| at == 0 || at >= offset || start == 0);
        self.empties.extend(leading.into_iter().map(|class| (class, offset)));
        Ok(offset)
    }

    fn place(&mut self, ty: Type<'a>, size: u32, align: u32) -> Result<u32> {
        let offset = self.free_offset(ty, self.next_bit().div_ceil(8), align)?;
        self.occupy(8 * (offset + u64::from(size))).map(|()| offset as u32)
    }

    fn place_base(&mut self, base: &'a Class<'a>, layout: Layout) -> Result<u32> {
        if layout.data_size > 0 {
            return self.place(base.into(), layout.data_size, layout.align);
        }
        let offset = self.free_offset(base.into(), 0, layout.align)?;
        self.size = self.size.max(offset + u64::from(layout.size));
        Ok(offset as u32)
    }

    /// One that is the primary base of another part shares its address. The others come last.
    fn place_virtual_bases(&mut self) -> Result<()> {
        let (class, size) = (self.class, self.used_bits.div_ceil(8) as u32);
        class.layout_as_base.set(Some(Layout { size, align: self.align, data_size: size }));
        let (all, mut sharing) = (Subobject::whole(class).all()?, Vec::new());
        let shares = |sharing: &[(&'a Class<'a>, Subobject<'a>)], base: &'a Class<'a>| {
            sharing.iter().any(|&(it, _)| it == base)
        };
        for &part in &all {
            match virtuals::primary_base(part.class)? {
                Some(base) if base.is_virtual && !shares(&sharing, base.class) => {
                    sharing.push((base.class, part));
                }
                _ => {}
            }
        }
        for base in all.iter().filter(|it| it.is_virtual_base() && !shares(&sharing, it.class)) {
            let offset = self.place_base(base.class, as_base(base.class, class.span)?)?;
            class::virtual_base(class, base.class)?.offset.set(offset);
        }
        // Each round settles those whose part lies in a base that the round before has settled.
        for &(base, part) in sharing.iter().cycle().take(sharing.len().pow(2)) {
            class::virtual_base(class, base)?.offset.set(part.offset_in(class)?);
        }
        Ok(())
    }

    fn place_bits(&mut self, field: &Field, width: u32, size: u32, align: u32) -> Result<Position> {
        let (width, type_bits, mut start) =
            (u64::from(width), u64::from(8 * size), self.next_bit());
        let may_straddle = align < size || self.most_align != u32::MAX;
        if width == 0 || (!may_straddle && start % type_bits + width > type_bits) {
            start = start.next_multiple_of(type_bits);
        }
        if !field.is_padding() {
            self.align = self.align.max(align.min(self.most_align));
        }
        self.occupy(start + width)?;
        // The smallest unit, so that a store touches as little of its neighbours as it can.
        let unit_at = |unit: u64| {
            let offset = if may_straddle { start / 8 } else { start / (8 * unit) * unit };
            let shift = start - 8 * offset;
            let position =
                Position { offset: offset as u32, unit: unit as u32, shift: shift as u32 };
            (shift + width <= 8 * unit).then_some(position)
        };
        let position = [1, 2, 4, 8].into_iter().find_map(unit_at);
        position.ok_or_else(|| Error::unsupported(field.span, "a bit-field that spans nine bytes"))
    }
}

/// Adds the empty classes that start at the first byte of `ty`.
fn leading_empties<'a>(ty: Type<'a>, found: &mut Vec<&'a Class<'a>>) -> Result<()> {
    let Some(class) = ty.innermost().0.class() else { return Ok(()) };
    if of(class.into(), class.span)?.data_size == 0 {
        found.push(class);
    }
    for base in
        class::bases(class)?.iter().filter(|base| !base.is_virtual && base.offset.get() == 0)
    {
        leading_empties(base.class.into(), found)?;
    }
    match class::fields(class)?.first() {
        Some(first) if first.position.get().offset == 0 => leading_empties(first.ty, found),
        _ => Ok(()),
    }
}

/// Whether `ty` is laid out as C would: all its fields are in one class, with the same access.
pub fn is_standard(ty: Type) -> Result<bool> {
    let Some(class) = ty.innermost().0.class() else { return Ok(!ty.is_reference()) };
    of(ty, class.span)?;
    let fields = class::fields(class)?;
    let mut holders = usize::from(!fields.is_empty());
    let mut is_like_c = !virtuals::is_dynamic(class)?
        && fields.iter().all(|field| field.access == fields[0].access);
    for base in class::bases(class)? {
        holders += usize::from(of(base.class.into(), class.span)?.data_size > 0);
        is_like_c = is_like_c && is_standard(base.class.into())?;
    }
    for field in fields {
        is_like_c = is_like_c && is_standard(field.ty)?;
    }
    Ok(is_like_c && holders <= 1)
}
