//! C++ types and template arguments. They are equal when their structure is.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU16;

use cuda2wasm_ir::{self as ir, Const, MemType};

use super::context::Cx;
use super::entity::{Class, Enum, Template};
use super::tree::Object;
pub use crate::syntax::ast::{Arithmetic, Quals, RefKind};

/// An array's qualifiers stand on the array, not on its element type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'a> {
    pub kind: Kind<'a>,
    pub quals: Quals,
    pub align: TypedefAlignment,
}

/// The alignment that a `typedef` asks for, in bytes. It does not make a type distinct.
#[derive(Clone, Copy, Eq)]
pub struct TypedefAlignment(pub Option<NonZeroU16>);

impl PartialEq for TypedefAlignment {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for TypedefAlignment {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind<'a> {
    Void,
    Nullptr,
    Arithmetic(Arithmetic),
    Enum(&'a Enum<'a>),
    Class(&'a Class<'a>),
    Pointer(&'a Type<'a>),
    /// A class and the type of a member.
    MemberPointer(&'a [Type<'a>; 2]),
    Reference(&'a Type<'a>, RefKind),
    Array(&'a Type<'a>, Length),
    Function(&'a FunctionType<'a>),
    /// `auto` that has yet to be deduced.
    Auto,
    DecltypeAuto,
    /// In a pattern: the template parameter at this index.
    Param(u32),
    /// In a pattern: a template, or [`Arg::Param`], applied to arguments that are not all known.
    Applied(&'a Arg<'a>, &'a [Arg<'a>]),
    /// In a pattern: any number of a function's parameters.
    Expansion(&'a Type<'a>),
    /// In a pattern: something from which nothing can be deduced. In host code: an unknown type.
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Length {
    Known(u64),
    Unknown,
    Param(u32),
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionType<'a> {
    pub result: Type<'a>,
    pub params: &'a [Type<'a>],
    pub variadic: bool,
    /// Those of a method's object.
    pub quals: Quals,
    pub reference: Option<RefKind>,
}

/// A template argument. The last three kinds occur only in patterns.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arg<'a> {
    Type(Type<'a>),
    Number(Type<'a>, Const),
    /// A pointer or reference.
    Address(Type<'a>, Object<'a>),
    Template(&'a Template<'a>),
    Pack(&'a [Arg<'a>]),
    /// The value or template parameter at this index.
    Param(u32),
    Expansion(&'a Arg<'a>),
    Opaque,
}

/// What the data model says of an arithmetic type.
pub struct Facts {
    pub name: &'static str,
    pub size: u32,
    pub signed: bool,
    /// Orders the types for the usual arithmetic conversions.
    pub rank: u8,
}

impl Arithmetic {
    pub fn facts(self) -> Facts {
        let (name, size, signed, rank) = match self {
            Self::Bool => ("bool", 1, false, 0),
            Self::Char => ("char", 1, true, 1),
            Self::SignedChar => ("signed char", 1, true, 1),
            Self::UnsignedChar => ("unsigned char", 1, false, 1),
            Self::Short => ("short", 2, true, 2),
            Self::UnsignedShort => ("unsigned short", 2, false, 2),
            Self::Char16 => ("char16_t", 2, false, 2),
            Self::WideChar => ("wchar_t", 4, true, 3),
            Self::Char32 => ("char32_t", 4, false, 3),
            Self::Int => ("int", 4, true, 3),
            Self::Unsigned => ("unsigned int", 4, false, 3),
            Self::Long => ("long", 8, true, 4),
            Self::UnsignedLong => ("unsigned long", 8, false, 4),
            Self::LongLong => ("long long", 8, true, 5),
            Self::UnsignedLongLong => ("unsigned long long", 8, false, 5),
            Self::Float => ("float", 4, true, 6),
            Self::Double => ("double", 8, true, 7),
            // Device code computes it as a `double`.
            Self::LongDouble => ("long double", 16, true, 8),
        };
        Facts { name, size, signed, rank }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double | Self::LongDouble)
    }

    /// The type after integral promotion.
    pub fn promoted(self) -> Self {
        match self {
            Self::Char32 => Self::Unsigned,
            _ if self == Self::WideChar || self.facts().size < 4 => Self::Int,
            _ => self,
        }
    }

    /// Whether the integer type has the value `value`.
    pub fn holds(self, value: i128) -> bool {
        let Facts { size, signed, .. } = self.facts();
        let bits = if self == Self::Bool { 1 } else { 8 * size - u32::from(signed) };
        value < 1 << bits && value >= if signed { -1 << bits } else { 0 }
    }

    /// The value of an integer constant of this type.
    pub fn value_of(self, value: Const) -> i128 {
        if self.facts().signed { value.signed().into() } else { value.bits().into() }
    }
}

impl<'a> From<Kind<'a>> for Type<'a> {
    fn from(kind: Kind<'a>) -> Self {
        Self::of(kind)
    }
}

impl From<Arithmetic> for Type<'_> {
    fn from(arithmetic: Arithmetic) -> Self {
        Kind::Arithmetic(arithmetic).into()
    }
}

impl<'a> From<&'a Class<'a>> for Type<'a> {
    fn from(class: &'a Class<'a>) -> Self {
        Kind::Class(class).into()
    }
}

impl<'a> Type<'a> {
    pub const VOID: Self = Self::of(Kind::Void);
    pub const BOOL: Self = Self::of(Kind::Arithmetic(Arithmetic::Bool));
    pub const INT: Self = Self::of(Kind::Arithmetic(Arithmetic::Int));
    pub const LONG: Self = Self::of(Kind::Arithmetic(Arithmetic::Long));
    pub const SIZE: Self = Self::of(Kind::Arithmetic(Arithmetic::UnsignedLong));

    const fn of(kind: Kind<'a>) -> Self {
        Self { kind, quals: Quals::NONE, align: TypedefAlignment(None) }
    }

    /// References and functions ignore qualifiers.
    pub fn qualified(self, quals: Quals) -> Self {
        match self.kind {
            Kind::Reference(..) | Kind::Function(_) => self,
            _ => Self { quals: self.quals.with(quals), ..self },
        }
    }

    pub fn unqualified(self) -> Self {
        self.kind.into()
    }

    pub fn pointer(self, cx: Cx<'a>) -> Self {
        Kind::Pointer(cx.alloc(self)).into()
    }

    /// A reference to a reference collapses.
    pub fn reference(self, cx: Cx<'a>, kind: RefKind) -> Self {
        match self.kind {
            Kind::Reference(..) if kind == RefKind::Rvalue => self,
            Kind::Reference(referent, _) => Kind::Reference(referent, kind).into(),
            _ => Kind::Reference(cx.alloc(self), kind).into(),
        }
    }

    pub fn array(self, cx: Cx<'a>, length: Length) -> Self {
        Self { kind: Kind::Array(cx.alloc(self.unqualified()), length), ..self }
    }

    /// The type of a value read from an object of this type.
    pub fn decayed(self, cx: Cx<'a>) -> Self {
        match self.kind {
            Kind::Array(element, _) => element.qualified(self.quals).pointer(cx),
            Kind::Function(_) => self.pointer(cx),
            _ => self.unqualified(),
        }
    }

    pub fn without_reference(self) -> Self {
        if let Kind::Reference(referent, _) = self.kind { *referent } else { self }
    }

    pub fn pointee(self) -> Option<Self> {
        if let Kind::Pointer(pointee) = self.kind { Some(*pointee) } else { None }
    }

    /// The class and the member's type, if it is a pointer to a member.
    pub fn member_pointer(self) -> Option<(&'a Class<'a>, Self)> {
        let Kind::MemberPointer(&[class, member]) = self.kind else { return None };
        Some((class.class()?, member))
    }

    pub fn element(self) -> Option<Self> {
        if let Kind::Array(element, _) = self.kind {
            Some(element.qualified(self.quals))
        } else {
            None
        }
    }

    /// The element type under all of an array's dimensions, and how many of it there are.
    pub fn innermost(self) -> (Self, u64) {
        let Kind::Array(element, length) = self.kind else { return (self, 1) };
        let (innermost, count) = element.qualified(self.quals).innermost();
        (
            innermost,
            if let Length::Known(length) = length { count.saturating_mul(length) } else { 0 },
        )
    }

    pub fn class(self) -> Option<&'a Class<'a>> {
        if let Kind::Class(class) = self.kind { Some(class) } else { None }
    }

    /// The `T` of a `std::initializer_list<T>`.
    pub fn list_element(self) -> Option<Self> {
        match *self
            .class()?
            .instance
            .filter(|instance| instance.template.is_initializer_list())?
            .args
        {
            [Arg::Type(element)] => Some(element),
            _ => None,
        }
    }

    pub fn function(self) -> Option<&'a FunctionType<'a>> {
        if let Kind::Function(function) = self.kind { Some(function) } else { None }
    }

    pub fn is_void(self) -> bool {
        self.kind == Kind::Void
    }

    pub fn is_reference(self) -> bool {
        matches!(self.kind, Kind::Reference(..))
    }

    /// Whether its values live in memory only.
    pub fn is_compound(self) -> bool {
        matches!(self.kind, Kind::Class(_) | Kind::Array(..))
    }

    /// The arithmetic type that holds its values, for any enum too.
    pub fn representation(self) -> Option<Arithmetic> {
        match self.kind {
            Kind::Arithmetic(arithmetic) => Some(arithmetic),
            Kind::Enum(enumeration) => Some(enumeration.underlying),
            _ => None,
        }
    }

    /// The type after integral promotion, if it converts to numbers implicitly.
    pub fn promoted(self) -> Option<Arithmetic> {
        match self.kind {
            Kind::Arithmetic(arithmetic) => Some(arithmetic.promoted()),
            Kind::Enum(enumeration) if !enumeration.scoped => Some(enumeration.promoted),
            _ => None,
        }
    }

    /// Whether it is an integer type or an enum that converts to one implicitly.
    pub fn is_integral(self) -> bool {
        self.promoted().is_some_and(|promoted| !promoted.is_float())
    }

    /// How a scalar or reference is stored.
    pub fn memory_type(self) -> Option<MemType> {
        if let Kind::MemberPointer([_, member]) = self.kind {
            return Some(if member.function().is_some() { MemType::Ptr } else { MemType::I64 });
        }
        let Some(arithmetic) = self.representation() else {
            let is_address =
                matches!(self.kind, Kind::Pointer(_) | Kind::Reference(..) | Kind::Nullptr);
            return is_address.then_some(MemType::Ptr);
        };
        let Facts { size, signed, .. } = arithmetic.facts();
        Some(match (size, signed) {
            (4, _) if arithmetic.is_float() => MemType::F32,
            _ if arithmetic.is_float() => MemType::F64,
            (1, true) => MemType::S8,
            (1, false) => MemType::U8,
            (2, true) => MemType::S16,
            (2, false) => MemType::U16,
            (4, _) => MemType::I32,
            _ => MemType::I64,
        })
    }

    /// The type of a scalar's or reference's value. A narrow integer is kept extended by its sign.
    pub fn value_type(self) -> Option<ir::Type> {
        match self.representation() {
            Some(Arithmetic::Bool) => Some(ir::Type::Bool),
            _ => self.memory_type().map(MemType::value_type),
        }
    }

    /// Whether `test` holds for this type or any from which it is derived.
    pub fn contains(self, test: &mut impl FnMut(Arg<'a>) -> bool) -> bool {
        test(Arg::Type(self))
            || match self.kind {
                Kind::Pointer(inner) | Kind::Reference(inner, _) | Kind::Expansion(inner) => {
                    inner.contains(test)
                }
                Kind::Array(inner, Length::Param(index)) => {
                    test(Arg::Param(index)) || inner.contains(test)
                }
                Kind::Array(_, Length::Opaque) if test(Arg::Opaque) => true,
                Kind::Array(inner, _) => inner.contains(test),
                Kind::MemberPointer(parts) => parts.iter().any(|part| part.contains(test)),
                Kind::Function(function) => {
                    function.params.iter().chain([&function.result]).any(|ty| ty.contains(test))
                }
                Kind::Applied(template, args) => {
                    args.iter().chain([template]).any(|arg| arg.contains(test))
                }
                _ => false,
            }
    }

    /// Whether it is part of a pattern, or has a type in it from a header that was never read.
    pub fn is_dependent(self) -> bool {
        Arg::Type(self).is_dependent()
    }

    pub fn has_auto(self) -> bool {
        self.contains(&mut |part| {
            matches!(part, Arg::Type(Type { kind: Kind::Auto | Kind::DecltypeAuto, .. }))
        })
    }
}

impl<'a> Arg<'a> {
    /// Whether `test` holds for this argument or any part of it.
    pub fn contains(self, test: &mut impl FnMut(Self) -> bool) -> bool {
        match self {
            Self::Type(ty) => ty.contains(test),
            Self::Pack(args) => args.iter().any(|arg| arg.contains(test)),
            Self::Expansion(pattern) => test(self) || pattern.contains(test),
            _ => test(self),
        }
    }

    /// The index of the template parameter that it is.
    pub fn parameter(self) -> Option<usize> {
        match self {
            Self::Param(index) | Self::Type(Type { kind: Kind::Param(index), .. }) => {
                Some(index as usize)
            }
            _ => None,
        }
    }

    /// Whether it is part of a pattern, and so stands for no one thing.
    pub fn is_dependent(self) -> bool {
        self.contains(&mut |part| match part {
            Self::Type(ty) => matches!(ty.kind, Kind::Param(_) | Kind::Applied(..) | Kind::Opaque),
            _ => matches!(part, Self::Param(_) | Self::Expansion(_) | Self::Opaque),
        })
    }

    /// The arguments, with the elements of each pack in its place.
    pub fn flatten(args: &[Self]) -> Vec<Self> {
        let elements = |arg: &Self| match arg {
            Self::Pack(elements) => elements.to_vec(),
            _ => vec![*arg],
        };
        args.iter().flat_map(elements).collect()
    }
}
