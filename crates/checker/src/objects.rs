//! The objects that a launch's pointers can point into.

use std::collections::BTreeMap;
use std::mem;

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::DataType;
use cuda2wasm_interp::{Launch, Window};
use cuda2wasm_ir::{FuncId, GlobalId, GlobalKind, Slot, Span};
use rustc_hash::FxHashMap;

use crate::buffers::{Buffers, Written};
use crate::race::History;
use crate::{Contents, Location, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u32);

/// The memory that an object is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    /// With an index into [`Objects::regions`].
    Device(u32),
    Shared,
    Local,
    /// Memory that no thread writes.
    Constant,
    Freed,
}

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub start: u64,
    pub size: u64,
    pub home: Home,
}

/// What a report says of an object.
#[derive(Clone, Debug, Default)]
pub struct Label {
    /// Empty if it has none.
    pub name: String,
    /// Bytes from one element to the next, in each dimension.
    pub strides: Vec<u32>,
    /// The type that it is an array of, if that is known.
    pub element: Option<DataType>,
    pub declared: Span,
    /// Whether the launch gives its size.
    pub is_dynamic: bool,
    /// Where it was allocated, and where it was freed.
    pub places: [Option<Location>; 2],
}

/// A buffer, or the module's variables.
pub struct Region {
    pub start: u64,
    pub written: Written,
    pub history: History,
}

impl Region {
    fn new(start: u64, written: Written) -> Self {
        Self { start, written, history: History::default() }
    }
}

pub struct Objects<'a> {
    subject: &'a Subject,
    launch: &'a Launch<'a>,
    pub base: u64,
    buffers: &'a mut Buffers,
    extents: Vec<Extent>,
    labels: Vec<Label>,
    /// The first holds the module's variables.
    pub regions: Vec<Region>,
    /// The first object for each buffer, by its start.
    of_buffer: FxHashMap<u64, ObjectId>,
    of_global: SecondaryMap<GlobalId, Option<ObjectId>>,
    /// The same, by their start.
    variables: BTreeMap<u64, ObjectId>,
    of_slot: FxHashMap<(FuncId, Slot, u64), ObjectId>,
}

/// These stand for all of a kind of memory, for a pointer whose origin is lost.
const ALL_VARIABLES: ObjectId = ObjectId(0);
const ALL_SHARED: ObjectId = ObjectId(1);
const ALL_LOCAL: ObjectId = ObjectId(2);
const ALL_ARGUMENTS: ObjectId = ObjectId(3);

impl<'a> Objects<'a> {
    pub fn new(
        subject: &'a Subject,
        launch: &'a Launch<'a>,
        base: u64,
        buffers: &'a mut Buffers,
    ) -> Self {
        let (program, start) = (subject.program(), Window::Device.address(base, launch.globals));
        let whole = |window: Window, offset, size: u32, home| Extent {
            start: window.address(base, offset),
            size: size.into(),
            home,
        };
        let extents = vec![
            whole(Window::Device, launch.globals, program.globals().layout.size, Home::Device(0)),
            whole(Window::Shared, 0, program.shared_bytes(launch), Home::Shared),
            whole(Window::Local, 0, u32::MAX, Home::Local),
            whole(Window::Arguments, 0, launch.arguments.len() as u32, Home::Constant),
        ];
        let mut objects = Self {
            subject,
            launch,
            base,
            buffers,
            labels: vec![Label::default(); extents.len()],
            extents,
            regions: vec![Region::new(start, Written::default())],
            of_buffer: FxHashMap::default(),
            of_global: SecondaryMap::new(),
            variables: BTreeMap::new(),
            of_slot: FxHashMap::default(),
        };
        for (id, global) in &subject.module.globals {
            // Shared variables have a place only in the kernels that use them.
            if !matches!(global.kind, GlobalKind::Shared | GlobalKind::DynamicShared) {
                objects.global(id);
            }
        }
        objects
    }

    #[inline]
    pub fn extent(&self, object: ObjectId) -> Extent {
        self.extents[object.0 as usize]
    }

    pub fn label(&self, object: ObjectId) -> &Label {
        &self.labels[object.0 as usize]
    }

    fn add(&mut self, extent: Extent, label: Label) -> ObjectId {
        self.extents.push(extent);
        self.labels.push(label);
        ObjectId(self.extents.len() as u32 - 1)
    }

    #[inline]
    pub fn global(&mut self, id: GlobalId) -> ObjectId {
        self.of_global[id].unwrap_or_else(|| self.add_global(id))
    }

    #[cold]
    fn add_global(&mut self, id: GlobalId) -> ObjectId {
        let global = &self.subject.module.globals[id];
        let (size, home) = match global.kind {
            GlobalKind::Device => (global.size, Home::Device(0)),
            GlobalKind::Constant | GlobalKind::Literal => (global.size, Home::Constant),
            GlobalKind::Shared => (global.size, Home::Shared),
            GlobalKind::DynamicShared => (self.launch.dynamic_shared, Home::Shared),
        };
        let start = self.subject.program().address(id, self.launch, self.base);
        let label = Label {
            name: global.name.clone(),
            strides: global.strides.clone(),
            element: global.host_type.clone(),
            declared: global.span,
            is_dynamic: global.kind == GlobalKind::DynamicShared,
            ..Label::default()
        };
        let object = self.add(Extent { start, size: size.into(), home }, label);
        self.of_global[id] = Some(object);
        self.variables.entry(start).or_insert(object);
        object
    }

    pub fn slot(&mut self, function: FuncId, slot: Slot, start: u64) -> ObjectId {
        if let Some(&object) = self.of_slot.get(&(function, slot, start)) {
            return object;
        }
        let data = &self.subject.module.functions[function].slots[slot];
        let (name, strides) = (data.name.clone(), data.strides.clone());
        let label = Label { name, strides, declared: data.span, ..Label::default() };
        let object = self.add(Extent { start, size: data.size.into(), home: Home::Local }, label);
        self.of_slot.insert((function, slot, start), object);
        object
    }

    /// Names the buffers that a parameter points to, and gives the one that it is itself.
    pub fn argument(&mut self, index: usize) -> Option<ObjectId> {
        let param = &self.subject.module.kernels[self.launch.kernel].params[index];
        self.name_buffers(param.name.clone(), &param.ty, param.offset as usize)
    }

    fn name_buffers(&mut self, name: String, ty: &DataType, offset: usize) -> Option<ObjectId> {
        let pointee = match ty {
            DataType::Pointer { pointee, .. } => pointee,
            DataType::Struct(layout) => {
                for field in &layout.fields {
                    let name = format!("{name}.{}", field.name);
                    self.name_buffers(name, &field.ty, offset + field.offset as usize);
                }
                return None;
            }
            _ => return None,
        };
        let address = u64::from_le_bytes(*self.launch.arguments.get(offset..)?.first_chunk()?);
        let object = self.locate(address)?;
        let (extent, stride) = (self.extent(object), pointee.size().max(1));
        if self.of_buffer.get(&extent.start) != Some(&object) {
            return Some(object);
        }
        let is_array = !matches!(**pointee, DataType::Opaque(_))
            && (address - extent.start).is_multiple_of(stride.into());
        let label = Label {
            name,
            strides: if is_array { vec![stride] } else { Vec::new() },
            element: is_array.then(|| (**pointee).clone()),
            ..self.label(object).clone()
        };
        if self.label(object).name.is_empty() {
            self.labels[object.0 as usize] = label;
            return Some(object);
        }
        Some(self.add(extent, label))
    }

    /// The object for a pointer whose origin is not known.
    pub fn locate(&mut self, address: u64) -> Option<ObjectId> {
        let Extent { start, size, .. } = self.extent(ALL_VARIABLES);
        match Window::of(self.base, address)?.0 {
            Window::Device if (start..start + size).contains(&address) => {
                // The start of one variable may be the end of another.
                let is_only =
                    |&it: &ObjectId| self.variable_at(address - 1).is_none_or(|b| b == it);
                Some(self.variable_at(address).filter(is_only).unwrap_or(ALL_VARIABLES))
            }
            Window::Device => self.buffer_at(address),
            Window::Shared => Some(ALL_SHARED),
            Window::Local => Some(ALL_LOCAL),
            Window::Arguments => Some(ALL_ARGUMENTS),
        }
    }

    fn variable_at(&self, address: u64) -> Option<ObjectId> {
        let (start, &object) = self.variables.range(..=address).next_back()?;
        (address - start < self.extent(object).size).then_some(object)
    }

    /// The variable at `address`, if `object` is all of a kind of memory.
    pub fn narrow(&self, object: ObjectId, address: u64) -> ObjectId {
        let is_whole = object == ALL_VARIABLES || object == ALL_SHARED;
        self.variable_at(address).filter(|_| is_whole).unwrap_or(object)
    }

    /// Whether it is all of a kind of memory.
    pub fn is_whole(object: ObjectId) -> bool {
        object.0 <= ALL_ARGUMENTS.0
    }

    /// A thread has taken a block from the device heap, at `span`.
    pub fn allocate(&mut self, start: u64, size: u64, span: Span) -> Option<ObjectId> {
        self.buffers.allocate(start, size, Contents::Unset);
        let (_, block) = self.buffers.at(start)?;
        (block.is_from_heap, block.places[0]) = (true, Location::of(span, &self.subject.sources));
        self.of_buffer.remove(&start);
        self.buffer_at(start)
    }

    /// A thread gives a block back, at `span`. The error is the block, if it has been freed before.
    pub fn free(&mut self, start: u64, span: Span) -> Result<(), ObjectId> {
        let is_block =
            self.buffers.at(start).is_some_and(|(at, it)| at == start && it.is_from_heap);
        let Some(object) = self.buffer_at(start).filter(|_| is_block) else { return Ok(()) };
        let Home::Device(region) = self.extent(object).home else { return Err(object) };
        self.regions[region as usize] = Region::new(start, Written::default());
        self.buffers.free(start);
        if let Some(place) = Location::of(span, &self.subject.sources) {
            self.labels[object.0 as usize].places[1] = Some(place.clone());
            self.buffers.set_place(start, place);
        }
        self.extents[object.0 as usize].home = Home::Freed;
        Ok(())
    }

    fn buffer_at(&mut self, address: u64) -> Option<ObjectId> {
        let (start, buffer) = self.buffers.at(address)?;
        if start == self.regions[0].start {
            return Some(ALL_VARIABLES);
        } else if let Some(&object) = self.of_buffer.get(&start) {
            return Some(object);
        }
        let home =
            if buffer.is_freed { Home::Freed } else { Home::Device(self.regions.len() as u32) };
        let extent = Extent { start, size: buffer.size, home };
        let label = Label { places: buffer.places.clone(), ..Label::default() };
        let written = mem::take(&mut buffer.written);
        self.regions.push(Region::new(start, written));
        let object = self.add(extent, label);
        self.of_buffer.insert(start, object);
        Some(object)
    }
}

/// Gives the buffers back what the launch has written.
impl Drop for Objects<'_> {
    fn drop(&mut self) {
        for region in self.regions.drain(1..) {
            if let Some((start, buffer)) = self.buffers.at(region.start)
                && start == region.start
            {
                buffer.written = region.written;
            }
        }
    }
}

/// Whether the byte at `offset` in an array of `ty` is data and not padding, if the type tells.
pub fn is_data(ty: &DataType, offset: u64) -> Option<bool> {
    let offset = (offset % u64::from(ty.size().max(1))) as u32;
    match ty {
        DataType::Struct(layout) => {
            let overlaps = |start, size| {
                (layout.fields.iter())
                    .filter(move |it| it.offset < start + size && start < it.offset + it.ty.size())
            };
            let Some(field) = overlaps(offset, 1).next() else { return Some(false) };
            // Any member of a union may be the one that is set.
            let is_alone = overlaps(field.offset, field.ty.size()).count() == 1;
            Some(is_alone && is_data(&field.ty, (offset - field.offset).into()) != Some(false))
        }
        DataType::Array { element, .. } => is_data(element, offset.into()),
        DataType::Pointer { .. } => Some(true),
        _ => ty.element().filter(|scalar| scalar.size() > 1).map(|_| true),
    }
}
