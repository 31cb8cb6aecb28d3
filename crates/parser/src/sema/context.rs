//! What all of semantic analysis shares: the arena, the tables of declarations, and the limits.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;

use cuda2wasm_ir::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entity::{Entity, Function, Instance, Template};
use super::out_of_line::Attachment;
use super::scope::{Binding, Scope};
use super::thunks::Thunk;
use super::types::{Arg, Type};
use crate::error::{Error, Result};
use crate::limits;
use crate::preprocess::{Preprocessed, Symbol};
use crate::syntax::ast::{Id, Pos};
use crate::syntax::{Source, index};

pub type Cx<'a> = &'a Context<'a>;

/// More nodes than any token gives rise to by itself.
const NODES_PER_TOKEN: u64 = 4;

type Table<K, V> = RefCell<FxHashMap<K, V>>;

/// One translation unit under analysis.
pub struct Context<'a> {
    pub source: Source<'a>,
    pub unit: &'a Preprocessed,
    /// The newest declaration of each name in each scope.
    pub bindings: Table<(&'a Scope<'a>, Id), &'a Binding<'a>>,
    /// The declarations that add to another, and that lookup does not find.
    pub attached: Table<(Attachment<'a>, Id), Vec<&'a Binding<'a>>>,
    /// The arguments of each explicit specialisation of a class or variable template.
    pub specialized_for: Table<&'a Binding<'a>, &'a [Arg<'a>]>,
    /// The class or enum that the specifier at each place defines in each scope.
    pub defined_types: Table<(&'a Scope<'a>, Pos), Type<'a>>,
    pub instances: Table<(&'a Template<'a>, &'a [Arg<'a>]), &'a Lazy<Entity<'a>>>,
    pub thunks: Table<Thunk<'a>, &'a Function<'a>>,
    /// The template instance whose code is being checked.
    pub instantiating: Cell<Option<&'a Instance<'a>>>,
    template_names: OnceCell<FxHashSet<Symbol>>,
    failures: RefCell<Vec<Error>>,
    end_of_file: usize,
    depth: Cell<u64>,
    /// The nodes of typed trees made for the function being lowered.
    pub nodes: Cell<u64>,
    serial: Cell<u32>,
}

impl<'a> Context<'a> {
    pub fn new(source: Source<'a>, unit: &'a Preprocessed, end_of_file: usize) -> Self {
        let bindings = FxHashMap::with_capacity_and_hasher(3500, Default::default());
        Self {
            source,
            unit,
            bindings: RefCell::new(bindings),
            attached: Table::default(),
            specialized_for: Table::default(),
            defined_types: Table::default(),
            instances: Table::default(),
            thunks: Table::default(),
            instantiating: Cell::new(None),
            template_names: OnceCell::new(),
            failures: RefCell::default(),
            end_of_file,
            depth: Cell::new(0),
            nodes: Cell::new(0),
            serial: Cell::new(0),
        }
    }

    /// Moves `value` into the arena, which never drops it.
    pub fn alloc<T>(&self, value: T) -> &'a T {
        const { assert!(!std::mem::needs_drop::<T>()) };
        self.source.arena.alloc(value)
    }

    pub fn slice<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.source.arena.alloc_slice_copy(values)
    }

    /// A number that no other call gives.
    pub fn serial(&self) -> u32 {
        self.serial.replace(self.serial.get() + 1)
    }

    /// How a message writes `id`.
    pub fn spell(&self, id: Id) -> &'a str {
        match id {
            Id::Plain(symbol) => &self.source.symbols[symbol],
            Id::Operator(punct) => {
                let closing = match punct.as_str() {
                    "(" => ")",
                    "[" => "]",
                    _ => "",
                };
                self.source.arena.alloc_str(&["operator", punct.as_str(), closing].concat())
            }
            Id::Allocation(keyword, is_array) => self.source.arena.alloc_str(
                &["operator ", keyword.as_str(), if is_array { "[]" } else { "" }].concat(),
            ),
            Id::Literal(suffix) => self
                .source
                .arena
                .alloc_str(&["operator\"\"", &self.source.symbols[suffix]].concat()),
            Id::Conversion => "operator",
            Id::Constructor => "constructor",
            Id::Destructor => "destructor",
            Id::This | Id::Closure => "this",
            Id::Invented(_) => "auto",
            Id::Anonymous | Id::Invoker => "",
        }
    }

    /// The identifier spelled `text`, if any token is.
    pub fn id(&self, text: &str) -> Option<Id> {
        self.source.symbols.get(text).map(Id::Plain)
    }

    /// Whether the token at `pos` is in the name of a kernel that was asked for, after the file's end.
    pub fn is_request(&self, pos: Pos) -> bool {
        (self.end_of_file..self.source.tokens.len()).contains(&(pos as usize))
    }

    pub fn span_at(&self, pos: Pos) -> Span {
        self.source.tokens[pos as usize].span
    }

    /// Whether `span` is in a bundled header, or in a macro that one of them uses.
    pub fn is_library(&self, span: Span) -> bool {
        let sources = &self.unit.sources;
        sources.file(sources.outermost(span)).is_some_and(|file| file.library)
    }

    pub fn names_a_template(&self, name: Symbol) -> bool {
        self.template_names.get_or_init(|| index::template_names(self.source)).contains(&name)
    }

    /// Does `work` one level deeper in the analysis's own recursion.
    pub fn deeper<T>(&self, span: Span, work: impl FnOnce() -> Result<T>) -> Result<T> {
        limits::DEPTH.check(self.depth.get(), span)?;
        let written = NODES_PER_TOKEN * self.source.tokens.len() as u64;
        limits::NODES.check(self.nodes.get().saturating_sub(written), span)?;
        self.depth.update(|depth| depth + 1);
        let result = work();
        self.depth.update(|depth| depth - 1);
        result
    }

    /// Does `work` on behalf of `instance`, so that its errors and instances say what led to them.
    pub fn within<T>(
        &self,
        instance: Option<&'a Instance<'a>>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let outer = self.instantiating.replace(instance);
        let result = work();
        self.instantiating.set(outer);
        let chain = std::iter::successors(instance, |inner| inner.requester);
        let steps = chain.map(|step| (step.span, format!("in `{step}`, instantiated here")));
        result.map_err(|error| if instance.is_some() { error.trace(steps) } else { error })
    }
}

/// An answer that is worked out at most once, when it is first asked for.
pub struct Lazy<T>(Cell<State<T>>);

#[derive(Clone, Copy)]
enum State<T> {
    Empty,
    Busy,
    Done(T),
    /// An index into the context's failures.
    Failed(usize),
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(Cell::new(State::Empty))
    }
}

impl<T: Copy> Lazy<T> {
    pub fn ready(value: T) -> Self {
        Self(Cell::new(State::Done(value)))
    }

    /// Gives the answer, which may be while it is still being worked out.
    pub fn settle(&self, value: T) {
        self.0.set(State::Done(value));
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.0.get(), State::Busy)
    }

    /// The answer, if it is already known.
    pub fn known(&self) -> Option<T> {
        if let State::Done(value) = self.0.get() { Some(value) } else { None }
    }

    /// The answer about `subject`, which is declared at `span`.
    pub fn get(
        &self,
        cx: Cx,
        subject: &dyn Display,
        span: Span,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        match self.0.get() {
            State::Done(value) => return Ok(value),
            State::Failed(index) => return Err(cx.failures.borrow()[index].clone()),
            State::Busy => return Err(Error::cycle(span, format_args!("`{subject}`"))),
            State::Empty => self.0.set(State::Busy),
        }
        let result = cx.deeper(span, compute);
        match &result {
            Ok(value) => self.settle(*value),
            Err(error) if error.is_cycle() => self.0.set(State::Empty),
            Err(error) => self.fail(cx, error.clone()),
        }
        result
    }

    pub fn fail(&self, cx: Cx, error: Error) {
        let mut failures = cx.failures.borrow_mut();
        self.0.set(State::Failed(failures.len()));
        failures.push(error);
    }
}

/// Makes values in the arena equal only to themselves.
macro_rules! identified_by_address {
    ($($name:ident),*) => {$(
        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $name<'_> {}

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
    )*};
}
pub(super) use identified_by_address;
