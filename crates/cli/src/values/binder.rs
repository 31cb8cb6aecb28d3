//! Gives each parameter and variable the value that the command line spells.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cuda2wasm_format::{DataType, Field, Struct};
use cuda2wasm_runtime::{Kernel, find_name, suggest};
use strum::VariantNames;

use super::array::{Array, check_dtype, header_for, innermost, uniform};
use super::generate::Pattern;
use super::literal::Literal;
use super::{Bindings, Pointer, number};
use crate::npy::Header;

pub(super) struct Binder<'a> {
    /// The kernel's parameters, then the module's variables.
    targets: Vec<Target<'a>>,
    bindings: Bindings,
}

struct Target<'a> {
    name: &'a str,
    ty: &'a DataType,
    /// Taken when its binding starts.
    text: Option<&'a str>,
}

impl<'a> Binder<'a> {
    /// Matches values with names. No file is read until all of them match.
    pub fn new(kernel: &'a Kernel, values: &'a [String]) -> Result<Self> {
        let (signature, variables) = (kernel.signature(), kernel.module().variables());
        let params = signature.params.iter().map(|param| (&param.name, &param.ty));
        let mut targets: Vec<_> = (params.chain(variables.iter().map(|v| (&v.name, &v.ty))))
            .map(|(name, ty)| Target { name, ty, text: None })
            .collect();
        for value in values {
            let (name, text) = (value.split_once('=')).with_context(|| {
                format!("expected PARAM=VALUE, and not `{value}`\nthe kernel is {signature}")
            })?;
            let index = find_name("parameter or variable", name, targets.iter().map(|t| t.name))
                .map_err(|error| anyhow!("{error}\nthe kernel is {signature}"))?;
            ensure!(
                targets[index].text.replace(text).is_none(),
                "`{name}` is given more than once"
            );
        }
        let missing =
            targets[..signature.params.len()].iter().filter(|target| target.text.is_none());
        let missing: Vec<_> = missing.map(|target| target.name).collect();
        ensure!(
            missing.is_empty(),
            "missing a PARAM=VALUE for `{}`\nthe kernel is {signature}",
            missing.join("`, `")
        );
        let bindings = Bindings {
            kernel: kernel.clone(),
            arguments: vec![Vec::new(); signature.params.len()],
            arrays: Vec::new(),
            pointers: Vec::new(),
            variable_headers: Default::default(),
        };
        Ok(Self { targets, bindings })
    }

    pub fn bind_all(mut self) -> Result<Bindings> {
        (0..self.targets.len()).try_for_each(|index| self.bind(index))?;
        Ok(self.bindings)
    }

    /// Binds one target, unless that has begun already or it has no value.
    fn bind(&mut self, index: usize) -> Result<()> {
        let Target { name, ty, ref mut text } = self.targets[index];
        let Some(text) = text.take() else { return Ok(()) };
        let is_param = index < self.bindings.arguments.len();
        let bound = Literal::parse(text).and_then(|literal| {
            if is_param {
                self.bindings.arguments[index] = self.encoded(name, ty, &literal)?;
                Ok(())
            } else {
                self.set_variable(name, ty, &literal)
            }
        });
        bound.with_context(|| format!("bad value for `{name}` ({ty})"))
    }

    fn set_variable(&mut self, name: &str, ty: &DataType, literal: &Literal) -> Result<()> {
        let module = self.bindings.kernel.module().clone();
        if !matches!(ty, DataType::Array { .. }) {
            return Ok(module.write_variable(name, &self.encoded(name, ty, literal)?)?);
        }
        let array = self.array(name, innermost(ty), literal)?;
        fits_in(&array, ty)?;
        array.buffer.read(|bytes| module.write_variable(name, bytes))??;
        self.bindings.variable_headers.insert(name.into(), array.header);
        Ok(())
    }

    fn encoded(&mut self, name: &str, ty: &DataType, literal: &Literal) -> Result<Vec<u8>> {
        let mut bytes = vec![0; ty.size() as usize];
        self.encode(name, ty, literal, &mut bytes)?;
        Ok(bytes)
    }

    /// Writes one value over `bytes`, which are zero. `name` is the way to it from a target.
    fn encode(
        &mut self,
        name: &str,
        ty: &DataType,
        literal: &Literal,
        bytes: &mut [u8],
    ) -> Result<()> {
        match (ty, literal) {
            (DataType::Scalar(scalar), Literal::Word(word)) => number::parse(*scalar, word, bytes)?,
            (DataType::Scalar(_), _) => bail!("expected a number"),
            (DataType::Pointer { pointee, constant }, _) => {
                let array = self.pointee(name, pointee, literal)?;
                let address = array.map_or(0, |array| self.bindings.arrays[array].buffer.address());
                bytes.copy_from_slice(&address.to_le_bytes());
                self.bindings.pointers.push(Pointer {
                    name: name.into(),
                    array,
                    writable: !constant,
                });
            }
            (DataType::Array { .. }, _) => {
                let array = self.array(name, innermost(ty), literal)?;
                fits_in(&array, ty)?;
                array.buffer.read(|given| bytes[..given.len()].copy_from_slice(given))?;
            }
            (DataType::Struct(layout), _) => {
                for (Field { name: field, offset, ty }, literal) in fields(layout, literal)? {
                    let bytes = &mut bytes[*offset as usize..][..ty.size() as usize];
                    (self.encode(&format!("{name}.{field}"), ty, literal, bytes))
                        .with_context(|| format!("in field `{field}`"))?;
                }
            }
            (DataType::Opaque(_), _) => bail!("a `{ty}` cannot be written out"),
        }
        Ok(())
    }

    /// The index of the array that a pointer is given, or none for null.
    fn pointee(
        &mut self,
        name: &str,
        pointee: &DataType,
        literal: &Literal,
    ) -> Result<Option<usize>> {
        if let Literal::Word(word) = literal {
            if word == "null" {
                return Ok(None);
            } else if let Some(other) = word.strip_prefix('@') {
                return self.alias(other, pointee);
            }
        }
        let array = self.array(name, pointee, literal)?;
        self.bindings.arrays.push(array);
        Ok(Some(self.bindings.arrays.len() - 1))
    }

    fn alias(&mut self, other: &str, pointee: &DataType) -> Result<Option<usize>> {
        let root = other.split(['.', '[']).next().unwrap_or_default();
        let target = find_name("parameter or variable", root, self.targets.iter().map(|t| t.name))?;
        self.bind(target)?;
        let name = format!("{}{}", self.targets[target].name, &other[root.len()..]);
        let pointer = (self.bindings.pointers.iter().find(|pointer| pointer.name == name))
            .with_context(|| format!("`{other}` is not a pointer with a buffer of its own"))?;
        if let Some(array) = pointer.array {
            check_dtype(&self.bindings.arrays[array].header, pointee, &format!("`{other}`"))?;
        }
        Ok(pointer.array)
    }

    /// A new array of `element`, from a list, a pattern or a file.
    fn array(&mut self, name: &str, element: &DataType, literal: &Literal) -> Result<Array> {
        let device = self.bindings.kernel.module().device().clone();
        let (header, bytes) = match (literal, uniform(element)) {
            (Literal::Word(word), _) => {
                let (prefix, count) = word.split_once(':').unwrap_or((word, ""));
                if let Ok(pattern) = prefix.parse::<Pattern>() {
                    return pattern.generate(&device, count, element, name);
                } else if word.ends_with(".npy") || Path::new(word).exists() {
                    return Array::load(&device, Path::new(word), element);
                }
                let near = suggest(prefix, Pattern::VARIANTS.iter().copied());
                let hint = near.map(|near| format!("\ndid you mean `{near}:{count}`?"));
                bail!(
                    "`{word}` is not an array: give a .npy file, zeros:N, range:N, random:N, \
                     a list such as [1,2,3], null or @OTHER{}",
                    hint.unwrap_or_default()
                );
            }
            (_, Some(scalar)) if literal.is_plain() => {
                let (shape, words) = literal.flatten()?;
                (Header::new(scalar, shape), self.elements(name, &DataType::Scalar(scalar), words)?)
            }
            (Literal::List(items), _) => {
                (header_for(element, &[items.len() as u64]), self.elements(name, element, items)?)
            }
            (Literal::Fields(_), _) => {
                (header_for(element, &[1]), self.encoded(name, element, literal)?)
            }
        };
        let mut array = Array::new(&device, header, element)?;
        array.buffer.copy_from(&bytes)?;
        Ok(array)
    }

    fn elements<'l>(
        &mut self,
        name: &str,
        ty: &DataType,
        items: impl IntoIterator<Item = &'l Literal>,
    ) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for (index, item) in items.into_iter().enumerate() {
            let encoded = self.encoded(&format!("{name}[{index}]"), ty, item);
            bytes.extend(encoded.with_context(|| format!("in element {index}"))?);
        }
        Ok(bytes)
    }
}

fn fits_in(array: &Array, ty: &DataType) -> Result<()> {
    let (given, room) = (array.buffer.len(), ty.size() as usize);
    ensure!(given <= room, "the array has {given} bytes, and `{ty}` holds only {room}");
    Ok(())
}

/// Pairs fields with their values. Only a member of a union may be left out.
fn fields<'a>(layout: &'a Struct, literal: &'a Literal) -> Result<Vec<(&'a Field, &'a Literal)>> {
    let names = || layout.fields.iter().map(|field| field.name.as_str());
    let by_name = |values: &'a BTreeMap<String, Literal>| {
        let pair = |(name, value): (&String, _)| {
            Ok((&layout.fields[find_name("field", name, names())?], value))
        };
        values.iter().map(pair).collect::<Result<Vec<_>>>()
    };
    let given = match literal {
        Literal::Fields(values) => by_name(values)?,
        Literal::List(values) if values.len() <= layout.fields.len() => {
            layout.fields.iter().zip(values).collect()
        }
        _ => {
            let example: Vec<_> = names().map(|name| format!("\"{name}\": ...")).collect();
            bail!("expected JSON with its {} fields: {{{}}}", example.len(), example.join(", "))
        }
    };
    let overlap = |a: &Field, b: &Field| {
        a.offset < b.offset + b.ty.size() && b.offset < a.offset + a.ty.size()
    };
    let is_set = |field: &Field| {
        field.ty.size() == 0 || given.iter().any(|(other, _)| overlap(field, other))
    };
    match layout.fields.iter().find(|field| !is_set(field)) {
        Some(field) => bail!("field `{}` is missing", field.name),
        None => Ok(given),
    }
}
