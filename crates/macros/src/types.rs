//! C++ types as Rust types of the same layout.

use cuda2wasm_format::{DataType, Field, Scalar, Struct};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use crate::names::Namespace;

/// The structs that have been met so far.
#[derive(Default)]
pub struct Types {
    pub names: Namespace,
    known: Vec<(Struct, Ident)>,
    /// Their Rust definitions.
    pub definitions: TokenStream,
}

/// A field of a generated struct.
struct Member {
    name: Ident,
    ty: TokenStream,
    doc: String,
    is_gap: bool,
}

impl Types {
    /// What a method takes for a parameter. A pointer borrows for `'a`.
    pub fn parameter(&mut self, ty: &DataType) -> TokenStream {
        match ty {
            DataType::Scalar(Scalar::Bool) => quote!(bool),
            DataType::Pointer { pointee, .. } => {
                let element = self.pointee(pointee);
                quote!(impl ::cuda2wasm::Pointer<'a, #element>)
            }
            _ => self.stored(ty),
        }
    }

    fn pointee(&mut self, ty: &DataType) -> TokenStream {
        match ty {
            DataType::Opaque(_) | DataType::Scalar(Scalar::Char) => quote!(::core::ffi::c_void),
            DataType::Array { element, length: 0 } => self.pointee(element),
            _ => self.stored(ty),
        }
    }

    /// The type in memory, where a kernel may leave any bits.
    fn stored(&mut self, ty: &DataType) -> TokenStream {
        match ty {
            DataType::Scalar(scalar) => number(*scalar),
            DataType::Pointer { .. } => quote!(u64),
            DataType::Array { element, length } => array(&self.stored(element), *length),
            DataType::Opaque(_) => bytes(ty.size()),
            DataType::Struct(layout) => match ty.element() {
                Some(scalar) => array(&number(scalar), layout.size / scalar.size()),
                None => {
                    let name = self.structure(layout);
                    quote!(#name)
                }
            },
        }
    }

    fn structure(&mut self, layout: &Struct) -> Ident {
        if let Some((_, name)) = self.known.iter().find(|(known, _)| known == layout) {
            return name.clone();
        }
        let name = self.names.claim(&layout.name);
        self.known.push((layout.clone(), name.clone()));
        let members = self.members(layout);
        self.definitions.extend(define(&name, layout, &members));
        name
    }

    /// Fields that cover every byte once, as a `Pod` must. So a union keeps its first member.
    fn members(&mut self, layout: &Struct) -> Vec<Member> {
        let (mut names, mut members, mut end) = (Namespace::default(), Vec::new(), 0);
        let gap = |names: &mut Namespace, start: u32, end: u32| {
            (start < end).then(|| Member {
                name: names.claim(&format!("_gap{start}")),
                ty: bytes(end - start),
                doc: "Padding, bit-fields, or the rest of a union.".into(),
                is_gap: true,
            })
        };
        let mut fields: Vec<_> = layout.fields.iter().collect();
        fields.sort_by_key(|field| field.offset);
        for Field { name, offset, ty } in fields {
            if *offset < end {
                continue;
            }
            members.extend(gap(&mut names, end, *offset));
            let is_aligned = offset.is_multiple_of(ty.align()) && ty.align() <= layout.align;
            members.push(Member {
                name: names.claim(name),
                ty: if is_aligned { self.stored(ty) } else { bytes(ty.size()) },
                doc: format!("`{ty} {name}`"),
                is_gap: false,
            });
            end = offset + ty.size();
        }
        members.extend(gap(&mut names, end, layout.size));
        members
    }
}

fn define(name: &Ident, layout: &Struct, members: &[Member]) -> TokenStream {
    let doc = format!("`{}`, laid out as on the device.", layout.name);
    let align = Literal::u32_unsuffixed(layout.align);
    let fields =
        members.iter().map(|Member { name, ty, doc, .. }| quote!(#[doc = #doc] pub #name: #ty));
    let (gaps, given): (Vec<_>, Vec<_>) = members.iter().partition(|member| member.is_gap);
    let gaps = gaps.iter().map(|gap| &gap.name);
    let (names, types): (Vec<_>, Vec<_>) = given.iter().map(|it| (&it.name, &it.ty)).unzip();
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[derive(::cuda2wasm::bytemuck::Pod, ::cuda2wasm::bytemuck::Zeroable)]
        #[bytemuck(crate = "::cuda2wasm::bytemuck")]
        #[repr(C, align(#align))]
        pub struct #name {
            #(#fields),*
        }

        impl #name {
            /// A value with these fields, and zeros between them.
            pub const fn new(#(#names: #types),*) -> Self {
                Self { #(#names,)* #(#gaps: [0; _],)* }
            }
        }

        impl ::core::default::Default for #name {
            fn default() -> Self {
                ::cuda2wasm::bytemuck::Zeroable::zeroed()
            }
        }

        impl ::cuda2wasm::Element for #name {}
    }
}

fn number(scalar: Scalar) -> TokenStream {
    let kind = match scalar {
        Scalar::F32 | Scalar::F64 => 'f',
        _ if scalar.is_signed() => 'i',
        _ => 'u',
    };
    let name = format_ident!("{kind}{}", 8 * scalar.size());
    quote!(#name)
}

fn array(element: &TokenStream, length: u32) -> TokenStream {
    let length = Literal::u32_unsuffixed(length);
    quote!([#element; #length])
}

fn bytes(size: u32) -> TokenStream {
    array(&quote!(u8), size)
}
