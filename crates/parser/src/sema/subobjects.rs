//! The bases of an object, direct or not. A virtual base is there once, however many lead to it.

use super::class::{self, Base};
use super::entity::Class;
use crate::error::Result;

/// An object or one of its bases. Offsets are right once the object's class has been laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Subobject<'a> {
    pub class: &'a Class<'a>,
    /// The virtual base that it is, or is in.
    pub within: Option<&'a Class<'a>>,
    /// From the start of that base, or else of the object.
    pub offset: u32,
}

impl<'a> Subobject<'a> {
    pub fn whole(class: &'a Class<'a>) -> Self {
        Self { class, within: None, offset: 0 }
    }

    pub fn base(self, base: &Base<'a>) -> Self {
        match base.is_virtual {
            true => Self { class: base.class, within: Some(base.class), offset: 0 },
            false => Self { class: base.class, offset: self.offset + base.offset.get(), ..self },
        }
    }

    pub fn is_virtual_base(self) -> bool {
        self.within == Some(self.class)
    }

    /// Itself and its bases, each before its own.
    pub fn all(self) -> Result<Vec<Self>> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(next) = pending.pop() {
            if !(next.is_virtual_base() && found.contains(&next)) {
                found.push(next);
                pending.extend(class::bases(next.class)?.iter().rev().map(|base| next.base(base)));
            }
        }
        Ok(found)
    }

    /// Where it is in an object whose most derived class is `whole`.
    pub fn offset_in(self, whole: &'a Class<'a>) -> Result<u32> {
        let shared = self.within.map(|base| class::virtual_base(whole, base)).transpose()?;
        Ok(self.offset + shared.map_or(0, |base| base.offset.get()))
    }
}

/// What a constructor or destructor works on. Only the most derived class makes the virtual bases
/// and knows where they are, so a base that has any is constructed by code for that one place.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    pub whole: &'a Class<'a>,
    pub part: Subobject<'a>,
}

impl<'a> Placement<'a> {
    pub fn complete(class: &'a Class<'a>) -> Self {
        Self { whole: class, part: Subobject::whole(class) }
    }

    pub fn is_complete(self) -> bool {
        self.whole == self.part.class
    }

    /// That of `base`, if it makes a difference.
    pub fn of_base(self, base: &Base<'a>) -> Result<Option<Self>> {
        let differs = !class::virtual_bases(base.class)?.is_empty();
        Ok(differs.then(|| Self { part: self.part.base(base), ..self }))
    }
}
