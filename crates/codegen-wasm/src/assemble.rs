//! Puts finished functions together as a module with its manifest.

use std::collections::BTreeMap;

use cuda2wasm_format::{
    self as format, Cooperative, Location, Manifest, Patch, Patches, Path, Site, abi,
};
use cuda2wasm_ir::layout::{GlobalsBlock, Needs};
use cuda2wasm_ir::{Diagnostic, Kernel, Locator, Module, Op, SourceMap, Span};
use wasm_encoder::{
    CodeSection, ConstExpr, CustomSection, ElementSection, Elements, EntityType, ExportKind,
    ExportSection, FunctionSection, ImportSection, MemoryType, RefType, TableSection, TableType,
    TypeSection,
};

use crate::code::{Body, FuncIndex, Precision, Ty};
use crate::launch::FrameLayout;
use crate::soft_fma;

/// The limits that browsers put on one function.
const MAX_FUNCTION_BYTES: usize = 7_654_321;
const MAX_FUNCTION_LOCALS: u32 = 50_000;

pub fn is_too_large(body: &Body) -> bool {
    body.bytes.len() > MAX_FUNCTION_BYTES || body.locals > MAX_FUNCTION_LOCALS
}

/// The functions that every module imports.
pub struct Imported;

impl Imported {
    pub const PRINT: FuncIndex = FuncIndex(0);
    pub const CLOCK: FuncIndex = FuncIndex(1);
    const ALL: [(&str, &[Ty], &[Ty]); 2] = [
        (abi::IMPORT_PRINT, &[Ty::I32, Ty::I32, Ty::I32, Ty::I32, Ty::I64], &[]),
        (abi::IMPORT_CLOCK, &[], &[Ty::I64]),
    ];
}

/// A module under construction.
pub struct Assembler<'a> {
    pub module: &'a Module,
    pub globals: GlobalsBlock,
    /// The exact multiply-adds for `f32x4` and `f64x2`, if the module has an `Fma`.
    pub soft_fma: [FuncIndex; 2],
    signatures: Vec<(Vec<Ty>, Vec<Ty>)>,
    functions: Vec<Option<(Body, Span)>>,
    table: Vec<u32>,
    kernels: Vec<(format::Kernel, Span)>,
    exports: Vec<(String, FuncIndex)>,
}

impl<'a> Assembler<'a> {
    pub fn new(module: &'a Module) -> Result<Self, Diagnostic> {
        let mut assembler = Self {
            module,
            globals: GlobalsBlock::new(module)?,
            soft_fma: [FuncIndex(u32::MAX); 2],
            signatures: Vec::new(),
            functions: Vec::new(),
            table: Vec::new(),
            kernels: Vec::new(),
            exports: Vec::new(),
        };
        if module.functions.values().any(|f| f.body.contains(&|inst| inst.op == Op::Fma)) {
            assembler.soft_fma = [Precision::Single, Precision::Double].map(|precision| {
                let index = assembler.declare();
                assembler.define(index, soft_fma::function(precision), Span::default());
                index
            });
        }
        Ok(assembler)
    }

    /// The index of a function type.
    pub fn signature(&mut self, params: &[Ty], results: &[Ty]) -> u32 {
        let known = self.signatures.iter().position(|(p, r)| p == params && r == results);
        known.unwrap_or_else(|| {
            self.signatures.push((params.into(), results.into()));
            self.signatures.len() - 1
        }) as u32
    }

    /// Reserves an index for a function that is defined later.
    pub fn declare(&mut self) -> FuncIndex {
        self.functions.push(None);
        FuncIndex((Imported::ALL.len() + self.functions.len() - 1) as u32)
    }

    /// Reserves consecutive indices for functions that are called through the table. It gives the
    /// first function, and its index in the table.
    pub fn declare_in_table(&mut self, count: usize) -> (FuncIndex, u32) {
        let first = self.table.len();
        for _ in 0..count {
            let index = self.declare();
            self.table.push(index.0);
        }
        (FuncIndex(self.table[first]), first as u32)
    }

    pub fn define(&mut self, index: FuncIndex, body: Body, span: Span) {
        self.functions[index.0 as usize - Imported::ALL.len()] = Some((body, span));
    }

    /// Exports a kernel's [entry](crate::worker::entry).
    pub fn add_kernel(&mut self, kernel: &Kernel, entry: Body, layout: &FrameLayout, path: Path) {
        let span = self.module.functions[kernel.function].span;
        self.export(kernel.name.clone(), entry, span);
        let needs = Needs::of(self.module, kernel.function);
        let described = format::Kernel {
            name: kernel.name.clone(),
            params: kernel.params.clone(),
            max_threads: kernel.max_threads.unwrap_or(u32::MAX).min(abi::MAX_THREADS),
            static_shared: layout.static_shared(),
            frame: layout.size,
            path,
            location: Location::default(),
            heap: needs.heap,
            // A kernel that may wait for another block never takes the vector path.
            unordered: path == Path::Vector && !needs.output,
            cooperative: None,
        };
        self.kernels.push((described, span));
    }

    /// Exports a second entry for the kernel that was added last.
    pub fn add_cooperative_entry(&mut self, kind: Cooperative, entry: Body, layout: &FrameLayout) {
        let (kernel, span) = self.kernels.last_mut().expect("a kernel was added");
        kernel.cooperative = Some(kind);
        kernel.frame.fixed = kernel.frame.fixed.max(layout.size.fixed);
        kernel.frame.per_thread = kernel.frame.per_thread.max(layout.size.per_thread);
        let (name, span) = (kernel.cooperative_export(), *span);
        self.export(name, entry, span);
    }

    fn export(&mut self, name: String, body: Body, span: Span) {
        let index = self.declare();
        self.define(index, body, span);
        self.exports.push((name, index));
    }

    pub fn finish(mut self, sources: &SourceMap) -> Result<(Vec<u8>, Manifest), Diagnostic> {
        let bodies = self.checked_bodies()?;
        let mut wasm = wasm_encoder::Module::new();
        let shared_flag = self.write_declarations(&mut wasm, &bodies);

        let mut code = CodeSection::new();
        let ends: Vec<usize> = bodies.iter().map(|body| code.raw(&body.bytes).byte_len()).collect();
        let code_start = wasm.section(&code).len() - code.byte_len();

        let mut files = Locator::new(sources);
        let mut sites = Vec::<Site>::new();
        let mut relaxed = BTreeMap::<Vec<u8>, Vec<u32>>::new();
        for (body, end) in bodies.into_iter().zip(ends) {
            let start = (code_start + end - body.bytes.len()) as u32;
            sites.extend(body.sites.into_iter().map(|(offset, span, cause)| Site {
                offset: start + offset,
                location: files.locate(span),
                cause,
            }));
            for (offset, bytes) in body.relaxed {
                relaxed.entry(bytes).or_default().push(start + offset);
            }
        }
        let kernels = (self.kernels.into_iter())
            .map(|(kernel, span)| format::Kernel { location: files.locate(span), ..kernel })
            .collect();
        let manifest = Manifest {
            version: Manifest::VERSION,
            kernels,
            globals: self.globals.manifest,
            files: files.into_files(),
            sites,
            patches: Patches {
                shared_memory: vec![shared_flag],
                relaxed_simd: relaxed
                    .into_iter()
                    .map(|(bytes, offsets)| Patch { bytes, offsets })
                    .collect(),
            },
        };
        let json = serde_json::to_vec(&manifest).expect("a manifest is plain data");
        for (name, data) in [(Manifest::DATA_SECTION, self.globals.data), (Manifest::SECTION, json)]
        {
            wasm.section(&CustomSection { name: name.into(), data: data.into() });
        }
        Ok((wasm.finish(), manifest))
    }

    fn checked_bodies(&mut self) -> Result<Vec<Body>, Diagnostic> {
        let check = |function: Option<(Body, Span)>| {
            let (body, span) = function.expect("every declared function is defined");
            if is_too_large(&body) {
                let message = "this function is larger than WebAssembly engines accept";
                return Err(Diagnostic::error(span, message).with_help("split it, or unroll less"));
            }
            Ok(body)
        };
        self.functions.drain(..).map(check).collect()
    }

    /// Writes the sections before the code, and gives the patch that makes the memory shared.
    fn write_declarations(&mut self, wasm: &mut wasm_encoder::Module, bodies: &[Body]) -> Patch {
        let mut imports = ImportSection::new();
        for (name, params, results) in Imported::ALL {
            let signature = EntityType::Function(self.signature(params, results));
            imports.import(abi::IMPORT_MODULE, name, signature);
        }
        let mut functions = FunctionSection::new();
        for body in bodies {
            functions.function(self.signature(&body.params, &body.results));
        }
        let mut types = TypeSection::new();
        for (params, results) in &self.signatures {
            types
                .ty()
                .function(params.iter().map(|&t| t.into()), results.iter().map(|&t| t.into()));
        }
        let mut exports = ExportSection::new();
        for (name, index) in &self.exports {
            exports.export(name, ExportKind::Func, index.0);
        }

        // The memory comes last among the imports, so its type ends the section.
        let (minimum, maximum) = (1, Some(abi::MAX_PAGES.into()));
        let memory =
            MemoryType { minimum, maximum, memory64: false, shared: false, page_size_log2: None };
        imports.import(abi::IMPORT_MODULE, abi::IMPORT_MEMORY, memory);
        let mut bytes = Vec::new();
        wasm_encoder::Encode::encode(&MemoryType { shared: true, ..memory }, &mut bytes);
        let offset = wasm.section(&types).section(&imports).len() - bytes.len();
        let size = self.table.len() as u64;
        let (mut tables, mut elements) = (TableSection::new(), ElementSection::new());
        if size > 0 {
            let (element_type, maximum) = (RefType::FUNCREF, Some(size));
            tables.table(TableType {
                element_type,
                table64: false,
                minimum: size,
                maximum,
                shared: false,
            });
            elements.active(
                None,
                &ConstExpr::i32_const(0),
                Elements::Functions((&self.table).into()),
            );
        }
        wasm.section(&functions).section(&tables).section(&exports).section(&elements);
        Patch { bytes, offsets: vec![offset as u32] }
    }
}
