//! What a shader declares, and so what it asks of its host.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use cuda2wasm_format::abi::WARP_SIZE;
use cuda2wasm_format::wgsl::{
    Binding, FOLDED_INVOCATIONS, Feature, PADDING, Resource, Size, launch, overrides,
};
use cuda2wasm_ir::{Axis, BarrierKind, Block, GlobalId, Kernel, MemType, Op, Special};
use cuda2wasm_opt::Exprs;
use cuda2wasm_opt::threads::has_barrier;
use rustc_hash::FxHashSet;

use super::expression::type_name;
use super::names::Names;
use crate::fields;
use crate::form::{Doubles, Threads};
use crate::legalize::Legalized;
use crate::support::{DIRECTORY_BINDING, REPORT_BINDING, Routine};
use crate::variable::{Element, Home, Variable, accessed};

const THREAD_RANK: &str = "threadIdx.x + i32(block_x) * (threadIdx.y + i32(block_y) * threadIdx.z)";
const WORKGROUP_RANK: &str =
    "workgroup_id.x + workgroups.x * (workgroup_id.y + workgroups.y * workgroup_id.z)";

/// What a shader's code refers to.
#[derive(Default)]
struct Census {
    ops: FxHashSet<Op>,
    /// How often each variable is accessed, with an access that a barrier repeats counted twice.
    accesses: SecondaryMap<GlobalId, u32>,
    /// The launch's members past its header, by offset.
    fields: BTreeMap<u32, MemType>,
    uses_rank: bool,
}

impl Census {
    fn block(&mut self, block: &Block, weight: u32, shader: &Legalized, exprs: &Exprs) {
        for inst in &block.insts {
            let repeats = weight > 1 || inst.op == Op::Loop && has_barrier(inst);
            inst.blocks
                .iter()
                .for_each(|inner| self.block(inner, 1 + u32::from(repeats), shader, exprs));
            self.uses_rank |= inst.args.contains(&shader.function.body.params[0]);
            if let Op::Special(_) | Op::Call(_) | Op::Barrier(_) = inst.op {
                self.ops.insert(inst.op);
            }
            let Some(id) = accessed(inst, exprs) else { continue };
            self.accesses[id] += weight;
            if let (Element::Fields, Op::Load(access), Some(offset)) =
                (shader.variables[id].element, inst.op, exprs.constant(inst.args[0]))
            {
                self.fields.insert(offset.bits() as u32, access.ty);
            }
        }
    }

    fn calls(&self, routines: &[Routine]) -> bool {
        routines.iter().any(|routine| self.ops.contains(&routine.op()))
    }

    fn reads(&self, test: fn(Special) -> bool) -> bool {
        self.ops.iter().any(|&op| matches!(op, Op::Special(special) if test(special)))
    }

    fn counts(&self) -> bool {
        self.ops.contains(&Op::Barrier(BarrierKind::Count))
    }

    fn reads_rank(&self) -> bool {
        self.counts() || self.reads(|special| special == Special::ThreadRank)
    }

    /// Whether it asks which thread it is.
    fn reads_thread(&self) -> bool {
        self.reads_rank() || self.reads(|special| matches!(special, Special::ThreadIdx(_)))
    }

    /// Whether it may ask that after a barrier.
    fn keeps_thread(&self) -> bool {
        self.reads_thread() && self.ops.iter().any(|op| matches!(op, Op::Barrier(_)))
    }

    fn prints(&self) -> bool {
        self.calls(&[Routine::BeginPrint])
    }

    fn reports(&self) -> bool {
        self.reports_anywhere() || self.calls(&[Routine::ReportStray])
    }

    /// Whether it has more to report than a stray access, for which there is one place.
    fn reports_anywhere(&self) -> bool {
        self.prints() || self.calls(&[Routine::Fault, Routine::OutOfFuel])
    }
}

pub struct Interface<'a> {
    shader: &'a Legalized,
    census: Census,
    /// The variables in use, with their names. The launch is the first.
    declared: Vec<(GlobalId, String)>,
    launch_type: String,
    field_names: BTreeMap<u32, String>,
}

impl<'a> Interface<'a> {
    pub fn new(shader: &'a Legalized, kernel: &Kernel, exprs: &Exprs, names: &mut Names) -> Self {
        let mut census = Census::default();
        census.block(&shader.function.body, 1, shader, exprs);
        let mut members = names.for_members();
        for header in ["grid_dim", "zero", "first_block", "fuel"] {
            members.claim(header);
        }
        let name_field = |&offset: &u32| match offset.checked_sub(launch::ARGUMENTS) {
            Some(within) => (offset, members.claim(&fields::name_at(&kernel.params, within))),
            None => (offset, members.claim("globals")),
        };
        let field_names = census.fields.keys().map(name_field).collect();
        let used = (shader.variables.iter()).filter(|&(id, variable)| {
            census.accesses[id] > 0 || matches!(variable.home, Home::Launch(_))
        });
        let declared = used.map(|(id, variable)| (id, names.claim(&variable.name))).collect();
        Self { shader, census, declared, launch_type: names.claim("Launch"), field_names }
    }

    fn variables(&self) -> impl Iterator<Item = (&str, &Variable)> {
        self.declared.iter().map(|(id, name)| (name.as_str(), &self.shader.variables[*id]))
    }

    pub fn launch_name(&self) -> &str {
        &self.declared[0].1
    }

    pub fn field(&self, offset: u32) -> &str {
        &self.field_names[&offset]
    }

    pub fn element(&self, id: GlobalId) -> Element {
        self.shader.variables[id].element
    }

    /// What to index for a variable's elements.
    pub fn array(&self, id: GlobalId) -> String {
        match self.declared.partition_point(|&(declared, _)| declared < id) {
            0 => format!("{}.words", self.launch_name()),
            position => self.declared[position].1.clone(),
        }
    }

    /// Whether threads may pass values through a storage buffer, so that a barrier must order it.
    pub fn shares_storage(&self) -> bool {
        self.declared.iter().any(|&(id, _)| {
            let variable = &self.shader.variables[id];
            variable.home.is_storage() && variable.written && self.census.accesses[id] > 1
        })
    }

    /// The items of the support library that the declarations and the opening name.
    pub fn needs(&self) -> Vec<&'static str> {
        let folded = self.shader.form.threads != Threads::Direct;
        let optional = [
            (folded, "block_threads"),
            (self.census.reports(), "current_block"),
            (self.census.keeps_thread(), "settled"),
        ];
        let optional = needed(optional);
        [overrides::BLOCK_DIM[0]].into_iter().chain(optional).collect()
    }

    pub fn features(&self) -> Vec<Feature> {
        let subgroups = self.shader.form.threads == Threads::Subgroups;
        let has = |element| self.variables().any(|(_, variable)| variable.element == element);
        let features = [
            (subgroups, Feature::Subgroups),
            (has(Element::WideAtomic), Feature::WideAtomics),
            (has(Element::Plain(MemType::U16)), Feature::Shorts),
            (self.shader.form.doubles == Doubles::Native, Feature::F64),
        ];
        needed(features).collect()
    }

    pub fn workgroup_memory(&self) -> Size {
        let mut size = Size::default();
        for (_, variable) in self.variables() {
            match variable.home {
                Home::Workgroup(bytes) => size.fixed += bytes,
                Home::DynamicShared => size.dynamic_shared = true,
                _ => {}
            }
        }
        if self.census.counts() {
            size.fixed += 2 * PADDING;
        }
        if self.census.calls(&[Routine::StartWarp]) {
            size.fixed += 4 * WARP_SIZE;
            size.per_thread += 4;
        }
        size
    }

    /// The buffers that the shader itself declares, each with its name and its variable.
    fn own_bindings(&self) -> impl Iterator<Item = (&str, &Variable, Binding)> {
        let at_start = self.shader.form.threads != Threads::Folded;
        let bound = self.variables().filter_map(move |(name, variable)| {
            let resource = match &variable.home {
                &Home::Launch(size) => Resource::Launch { size },
                &Home::Argument(offset) => Resource::Argument { offset, at_start },
                Home::Globals => Resource::Globals,
                Home::Heap(contents) => Resource::Heap(contents.clone()),
                &Home::Scratch(size) => Resource::Scratch(size),
                Home::Workgroup(_) | Home::DynamicShared | Home::Function(_) => return None,
            };
            Some((name, variable, resource))
        });
        let indices = (0..).filter(|index| ![REPORT_BINDING, DIRECTORY_BINDING].contains(index));
        bound.zip(indices).map(|((name, variable, resource), index)| {
            (name, variable, Binding { index, resource, writable: variable.written })
        })
    }

    pub fn bindings(&self) -> Vec<(String, Binding)> {
        let mut bindings: Vec<_> =
            self.own_bindings().map(|(name, _, binding)| (name.into(), binding)).collect();
        if self.census.reports() {
            let resource = Resource::Report { prints: self.census.prints() };
            bindings.push((
                "report".into(),
                Binding { index: REPORT_BINDING, resource, writable: true },
            ));
        }
        if self.census.calls(&[Routine::Locate]) {
            let resource = Resource::Directory;
            bindings.push((
                "directory".into(),
                Binding { index: DIRECTORY_BINDING, resource, writable: false },
            ));
        }
        bindings
    }

    /// The launch's members past its header, each with its offset, its name and its type.
    fn members(&self) -> Vec<(u32, &str, String)> {
        match self.shader.variables[self.declared[0].0] {
            Variable { home: Home::Launch(size), element: element @ Element::Quad(_), .. } => {
                vec![(launch::GLOBALS, "words", array_type(element, size - launch::GLOBALS))]
            }
            _ => (self.census.fields.iter())
                .map(|(&offset, ty)| {
                    (offset, self.field(offset), type_name(ty.value_type()).into())
                })
                .collect(),
        }
    }

    /// Everything outside the function.
    pub fn declarations(&self) -> String {
        let header = [
            (launch::GRID_DIM, "grid_dim", "vec3<u32>"),
            (launch::ZERO, "zero", "u32"),
            (launch::FIRST_BLOCK, "first_block", "vec3<u32>"),
            (launch::FUEL, "fuel", "u32"),
        ];
        let header = header.into_iter().map(|(offset, name, ty)| (offset, name, ty.to_owned()));
        let members: Vec<_> = header.chain(self.members()).collect();
        let mut text = format!("struct {} {{\n", self.launch_type);
        for (index, (offset, name, ty)) in members.iter().enumerate() {
            let natural = if ty.starts_with("vec3") {
                12
            } else if ty.starts_with("vec2") {
                8
            } else {
                4
            };
            let size = members
                .get(index + 1)
                .map(|(next, ..)| next - offset)
                .filter(|&size| size != natural);
            let padding = size.map_or(String::new(), |size| format!("@size({size}) "));
            text += &format!("    {padding}{name}: {ty}, // byte {offset}\n");
        }
        text += "}\n\n";
        for (name, variable, Binding { index, resource, writable }) in self.own_bindings() {
            let (space, ty) = match (resource, writable) {
                (Resource::Launch { .. }, _) => ("uniform", self.launch_type.clone()),
                (_, true) => {
                    ("storage, read_write", format!("array<{}>", element_type(variable.element)))
                }
                (_, false) => {
                    ("storage, read", format!("array<{}>", element_type(variable.element)))
                }
            };
            text += &format!("@group(0) @binding({index}) var<{space}> {name}: {ty};\n");
        }
        for (name, Variable { home, element, .. }) in self.variables() {
            let ty = match *home {
                Home::Workgroup(bytes) => array_type(*element, bytes),
                Home::DynamicShared => {
                    let (ty, size) = (element_type(*element), element.size());
                    let (bytes, slack) = (overrides::DYNAMIC_SHARED, size - 1);
                    // naga panics on an array whose length is not the name of one override.
                    text += &format!(
                        "override length_of_{name} = (max({bytes}, 1u) + {slack}u) / {size}u;\n"
                    );
                    format!("array<{ty}, length_of_{name}>")
                }
                _ => continue,
            };
            text += &format!("var<workgroup> {name}: {ty};\n");
        }
        text
    }

    fn block_index(&self) -> String {
        format!("vec3<i32>({}.first_block + workgroup_id)", self.launch_name())
    }

    /// What has to precede the report of a stray access, if the opening has not done it.
    pub fn before_stray_report(&self) -> Option<String> {
        let needed = !self.census.reports_anywhere();
        needed.then(|| format!("current_block = {};", self.block_index()))
    }

    /// The function, up to its first statement that comes from the kernel.
    pub fn opening(&self, entry_point: &str) -> String {
        let (census, block_dim) = (&self.census, overrides::BLOCK_DIM.join(", "));
        let reads_grid = census.reads(|special| matches!(special, Special::GridDim(_)));
        let reads_block = census.reads(|special| matches!(special, Special::BlockDim(_)));
        let trades = census.calls(&[Routine::WarpBallot, Routine::WarpShuffle]);
        let inputs = [
            (true, "@builtin(workgroup_id) workgroup_id: vec3<u32>"),
            (census.reads_thread(), "@builtin(local_invocation_id) local_id: vec3<u32>"),
            (census.uses_rank, "@builtin(num_workgroups) workgroups: vec3<u32>"),
            (trades, "@builtin(subgroup_invocation_id) subgroup_lane: u32"),
        ];
        let launch = self.launch_name();
        let local_id = match census.keeps_thread() {
            true => format!("settled(local_id, {launch}.zero)"),
            false => "local_id".into(),
        };
        let (size, rank) = match self.shader.form.threads {
            Threads::Direct => (block_dim.clone(), THREAD_RANK),
            Threads::Subgroups => ("block_threads".into(), "threadIdx.x"),
            Threads::Folded => {
                (format!("min(block_threads, {FOLDED_INVOCATIONS}u)"), "threadIdx.x")
            }
        };
        // A driver would load the other axes here, for the sake of a report that is rarely made.
        let reads_only_x = census.reports()
            && !census.reports_anywhere()
            && !census.reads(|special| matches!(special, Special::BlockIdx(Axis::Y | Axis::Z)));
        let block_index = match reads_only_x {
            true => format!("vec3(i32({launch}.first_block.x + workgroup_id.x), 0, 0)"),
            false => self.block_index(),
        };
        let statements = [
            (true, format!("let blockIdx = {block_index};")),
            (reads_grid, format!("let gridDim = vec3<i32>({launch}.grid_dim);")),
            // With `let`, naga folds `blockDim.x` into a module that it then finds invalid.
            (reads_block, format!("var blockDim = vec3<i32>(vec3({block_dim}));")),
            (census.reads_thread(), format!("let threadIdx = vec3<i32>({local_id});")),
            (census.reads_rank(), format!("let threadRank = {rank};")),
            (census.uses_rank, format!("let workgroupRank = i32({WORKGROUP_RANK});")),
            (census.reports_anywhere(), "current_block = blockIdx;".into()),
            (trades, "first_lane = subgroup_lane & ~31u;".into()),
            (census.counts(), "if (threadRank == 0) { atomicStore(&tally, 0); }".into()),
            (census.counts(), "workgroupBarrier();".into()),
        ];
        let mut text = format!("@compute @workgroup_size({size})\nfn {entry_point}(\n");
        text.extend(needed(inputs).map(|input| format!("    {input},\n")));
        text += ") {\n";
        text.extend(needed(statements).map(|line| format!("    {line}\n")));
        for (name, variable) in self.variables() {
            if let Home::Function(bytes) = variable.home {
                text += &format!("    var {name}: {};\n", array_type(variable.element, bytes));
            }
        }
        text
    }
}

/// The items of a table whose conditions hold.
fn needed<T>(table: impl IntoIterator<Item = (bool, T)>) -> impl Iterator<Item = T> {
    table.into_iter().filter_map(|(holds, item)| holds.then_some(item))
}

fn element_type(element: Element) -> String {
    match element {
        Element::Quad(unit) => format!("vec4<{}>", type_name(unit.value_type())),
        Element::Atomic { signed } => format!("atomic<{}32>", if signed { 'i' } else { 'u' }),
        Element::WideAtomic => "atomic<u64>".into(),
        Element::Plain(MemType::U16) => "u16".into(),
        Element::Plain(_) | Element::Fields => type_name(element.unit().value_type()).into(),
    }
}

fn array_type(element: Element, bytes: u32) -> String {
    format!("array<{}, {}>", element_type(element), bytes / element.size())
}
