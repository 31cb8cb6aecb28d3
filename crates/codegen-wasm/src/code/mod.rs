//! Builds the body of one WebAssembly function.
//!
//! A [`Node`] is an immutable value. A pure one is only a recipe: equal recipes are one node, and
//! code for it appears where something with an effect first needs it. So a caller may describe a
//! value in several forms and pay only for those that it uses.

mod encode;
mod op;

use cranelift_entity::{PrimaryMap, entity_impl};
use cuda2wasm_format::Cause;
use cuda2wasm_ir::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wasm_encoder::{BlockType, Instruction, Ordering};

pub use encode::Body;
pub use op::{FuncIndex, Memory, Precision, Pure, Ty};

/// An immutable value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "n");

/// A mutable variable. It starts undefined, and lasts to the end of the scope that made it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Var(u32);
entity_impl!(Var, "var");

/// A block, loop or `if` that a branch can name while it is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

/// A place in memory. As in WebAssembly, the sum does not wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Node,
    pub offset: u32,
}

impl Address {
    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

impl Node {
    /// The place `offset` bytes past this one.
    pub fn at(self, offset: u32) -> Address {
        Address { base: self, offset }
    }
}

type Recipe = (Pure, SmallVec<[Node; 3]>);

struct NodeData {
    ty: Ty,
    recipe: Option<Recipe>,
    /// The variable that holds it, and the depth of the scope in which that was set.
    home: Option<(Var, usize)>,
    /// The shallowest scope in which it could be computed.
    depth: usize,
    /// The longest chain of recipes below it that have no code yet.
    height: u8,
}

/// Bounds the recursion that turns recipes into code.
const MAX_HEIGHT: u8 = 100;

enum Item {
    Pure(Pure),
    /// The multiplication of a [`Pure::MulAdd`], which the relaxed form leaves out.
    Product(Precision),
    Memory(Memory, u32),
    Plain(Instruction<'static>),
    Declare(Var),
    Get(Var),
    Set(Var),
    /// Keeps a copy of the value on the stack, if anything reads it.
    Tee(Var),
    Site(Span, Cause),
}

#[derive(Default)]
struct Scope {
    is_loop: bool,
    items: Vec<Item>,
    /// The pure nodes whose homes end with this scope.
    homed: Vec<Node>,
}

/// What has been read since memory last changed, in code that is sure to have run.
#[derive(Default)]
pub struct Recent {
    pub vectors: FxHashMap<Address, Node>,
    /// The lanes of vectors that were taken apart.
    pub lanes: FxHashMap<Node, [Node; 4]>,
}

/// One function under construction.
pub struct Code {
    /// The source line that a trap in the code being emitted will name.
    pub span: Span,
    /// Sixteen bytes that nothing reads. Without them, only divisions leave their loops.
    pub sink: Option<Address>,
    /// Whether the code being emitted seldom runs, so that no work is done ahead for it.
    pub cold: bool,
    /// Scalars that are known to fill a vector.
    pub splats: FxHashMap<Node, Node>,
    pub recent: Recent,
    params: Vec<Ty>,
    results: Vec<Ty>,
    nodes: PrimaryMap<Node, NodeData>,
    known: FxHashMap<Recipe, Node>,
    vars: PrimaryMap<Var, Ty>,
    scopes: Vec<Scope>,
}

impl Code {
    pub fn new(params: &[Ty], results: &[Ty]) -> Self {
        let mut code = Self {
            span: Span::default(),
            sink: None,
            cold: false,
            splats: FxHashMap::default(),
            recent: Recent::default(),
            params: params.into(),
            results: results.into(),
            nodes: PrimaryMap::new(),
            known: FxHashMap::default(),
            vars: PrimaryMap::new(),
            scopes: vec![Scope::default()],
        };
        for &ty in params {
            let var = code.vars.push(ty);
            code.held_in(var);
        }
        code
    }

    pub fn param(&self, index: usize) -> Node {
        assert!(index < self.params.len());
        Node::from_u32(index as u32)
    }

    pub fn ty(&self, node: Node) -> Ty {
        self.nodes[node].ty
    }

    /// How a pure node is computed.
    pub fn recipe(&self, node: Node) -> Option<(Pure, &[Node])> {
        self.nodes[node].recipe.as_ref().map(|(op, args)| (*op, args.as_slice()))
    }

    /// Whether there is code for a node already.
    pub fn is_computed(&self, node: Node) -> bool {
        self.nodes[node].home.is_some()
    }

    pub fn pure(&mut self, op: Pure, args: &[Node]) -> Node {
        let recipe = (op, SmallVec::from_slice(args));
        if let Some(&node) = self.known.get(&recipe) {
            return node;
        }
        let inputs = args.iter().map(|&arg| &self.nodes[arg]);
        let depth = inputs.clone().map(|input| input.depth).max().unwrap_or(0);
        let height = inputs.map(|input| input.height + 1).max().unwrap_or(0);
        let data =
            NodeData { ty: op.ty(), recipe: Some(recipe.clone()), home: None, depth, height };
        let node = self.nodes.push(data);
        self.known.insert(recipe, node);
        if height == MAX_HEIGHT {
            self.nodes[node].height = 0;
            self.compute(node, self.depth());
            self.settle(node, self.depth(), Item::Set);
        }
        node
    }

    /// A load or an atomic update.
    pub fn load(&mut self, op: Memory, address: Address, operands: &[Node]) -> Node {
        if !operands.is_empty() {
            self.forget();
        }
        self.access(op, address, operands);
        self.take(op.result().expect("a load has a result"))
    }

    pub fn store(&mut self, op: Memory, address: Address, value: Node) {
        self.forget();
        self.access(op, address, &[value]);
    }

    /// A store to scratch memory, which no kernel's pointer reaches. It fixes where `value` is computed.
    pub fn pin(&mut self, scratch: Address, value: Node) {
        self.access(Memory::store_of(self.ty(value)), scratch, &[value]);
    }

    pub fn fence(&mut self) {
        self.forget();
        self.plain(Instruction::AtomicFence(Ordering::SeqCst));
    }

    pub fn call(&mut self, function: FuncIndex, args: &[Node], results: &[Ty]) -> Vec<Node> {
        self.push_all(args);
        self.plain(Instruction::Call(function.0));
        self.take_all(results)
    }

    /// Calls the function at `index` in the table, whose type has the index `signature`.
    pub fn call_indirect(
        &mut self,
        signature: u32,
        index: Node,
        args: &[Node],
        result: Ty,
    ) -> Node {
        self.push_all(args);
        self.push_all(&[index]);
        self.plain(Instruction::CallIndirect { type_index: signature, table_index: 0 });
        self.take(result)
    }

    /// Cranelift folds a block that only traps into the branch that leads to it, and then reports
    /// the branch's offset. The fence keeps the trap at its own site.
    pub fn trap(&mut self, cause: Cause) {
        self.emit(Item::Site(self.span, cause));
        self.fence();
        self.plain(Instruction::Unreachable);
    }

    /// The site takes in the branch, so that an engine may fold the trap into it.
    pub fn trap_if(&mut self, condition: Node, cause: Cause) {
        self.push_all(&[condition]);
        self.emit(Item::Site(self.span, cause));
        self.open(Instruction::If(BlockType::Empty));
        self.plain(Instruction::Unreachable);
        self.close();
    }

    pub fn ret(&mut self, values: &[Node]) {
        self.push_all(values);
        self.plain(Instruction::Return);
    }

    pub fn var(&mut self, ty: Ty) -> Var {
        let var = self.vars.push(ty);
        self.emit(Item::Declare(var));
        var
    }

    pub fn var_with(&mut self, value: Node) -> Var {
        let var = self.var(self.ty(value));
        self.set(var, value);
        var
    }

    /// The variable's value now. A later `set` does not change the node.
    pub fn get(&mut self, var: Var) -> Node {
        self.emit(Item::Get(var));
        self.take(self.vars[var])
    }

    pub fn set(&mut self, var: Var, value: Node) {
        debug_assert_eq!(self.vars[var], self.ty(value));
        self.push_all(&[value]);
        self.emit(Item::Set(var));
    }

    pub fn set_all(&mut self, vars: &[Var], values: &[Node]) {
        vars.iter().zip(values).for_each(|(&var, &value)| self.set(var, value));
    }

    /// Opens a scope that a branch leaves.
    pub fn open_block(&mut self) -> Label {
        self.open(Instruction::Block(BlockType::Empty))
    }

    /// Opens a scope that a branch restarts.
    pub fn open_loop(&mut self) -> Label {
        self.forget();
        self.open(Instruction::Loop(BlockType::Empty))
    }

    /// Opens a scope that runs if `condition` is not zero, and that a branch leaves.
    pub fn open_if(&mut self, condition: Node) -> Label {
        self.push_all(&[condition]);
        self.open(Instruction::If(BlockType::Empty))
    }

    /// Closes the scope of an `open_if`, and opens its alternative.
    pub fn open_else(&mut self) {
        self.leave_scope();
        self.open(Instruction::Else);
    }

    pub fn close(&mut self) {
        self.leave_scope();
        self.plain(Instruction::End);
    }

    pub fn br(&mut self, label: Label) {
        self.plain(Instruction::Br(self.distance(label)));
    }

    pub fn br_if(&mut self, condition: Node, label: Label) {
        self.push_all(&[condition]);
        self.plain(Instruction::BrIf(self.distance(label)));
    }

    /// Branches unless `condition`, a `Bool`, holds. Each term of a conjunction that changes within
    /// the innermost loop gets a branch of its own, which costs less than combining them.
    pub fn br_unless(&mut self, condition: Node, label: Label) {
        let innermost = self.scopes.iter().rposition(|scope| scope.is_loop).unwrap_or(0);
        let (mut pending, mut changing, mut fixed) = (vec![condition], Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            match self.recipe(term) {
                // Conjunctions share terms, so their tree can be far larger than they are.
                _ if !seen.insert(term) => {}
                _ if self.nodes[term].depth < innermost => fixed.push(term),
                Some((Pure::I32And, &[a, b])) if self.is_test(a) && self.is_test(b) => {
                    pending.extend([b, a])
                }
                _ => changing.push(term),
            }
        }
        let fixed = fixed.into_iter().reduce(|a, b| self.and(a, b));
        for term in fixed.into_iter().chain(changing) {
            let fails = self.not(term);
            self.br_if(fails, label);
        }
    }

    /// Whether a node is plainly 0 or 1.
    fn is_test(&self, node: Node) -> bool {
        use Pure::*;
        match self.recipe(node) {
            Some((I32And, &[_, b])) => self.is_test(b),
            Some((I32Eqz | I32Eq | I32Ne | I32LtS | I32LtU | I32LeS | I32LeU, _)) => true,
            Some((I64Eq | I64Ne | I64LtS | I64LtU | I64LeS | I64LeU, _)) => true,
            _ => false,
        }
    }

    fn distance(&self, label: Label) -> u32 {
        (self.depth() - label.0) as u32
    }

    fn depth(&self) -> usize {
        self.scopes.len() - 1
    }

    fn emit(&mut self, item: Item) {
        let depth = self.depth();
        self.scopes[depth].items.push(item);
    }

    fn plain(&mut self, instruction: Instruction<'static>) {
        self.emit(Item::Plain(instruction));
    }

    fn open(&mut self, instruction: Instruction<'static>) -> Label {
        let is_loop = matches!(instruction, Instruction::Loop(_));
        self.scopes.push(Scope { is_loop, ..Scope::default() });
        self.plain(instruction);
        Label(self.depth())
    }

    fn forget(&mut self) {
        self.recent = Recent::default();
    }

    fn leave_scope(&mut self) {
        self.forget();
        let depth = self.depth();
        let mut scope = self.scopes.pop().expect("a scope is open");
        for node in scope.homed {
            self.nodes[node].home.take_if(|&mut (_, home)| home == depth);
        }
        self.scopes[depth - 1].items.append(&mut scope.items);
    }

    fn access(&mut self, op: Memory, address: Address, operands: &[Node]) {
        self.push_all(&[address.base]);
        self.push_all(operands);
        self.emit(Item::Site(self.span, Cause::Access));
        self.emit(Item::Memory(op, address.offset));
    }

    fn held_in(&mut self, var: Var) -> Node {
        let (ty, depth) = (self.vars[var], self.depth());
        self.nodes.push(NodeData { ty, recipe: None, home: Some((var, 0)), depth, height: 0 })
    }

    /// Names the value on top of the stack.
    fn take(&mut self, ty: Ty) -> Node {
        let var = self.vars.push(ty);
        self.emit(Item::Set(var));
        self.held_in(var)
    }

    fn take_all(&mut self, types: &[Ty]) -> Vec<Node> {
        let mut nodes: Vec<Node> = types.iter().rev().map(|&ty| self.take(ty)).collect();
        nodes.reverse();
        nodes
    }

    fn push_all(&mut self, nodes: &[Node]) {
        for &node in nodes {
            self.push(node, self.depth());
        }
    }

    /// Puts a node's value on the stack, at the end of the open scope at `depth`.
    fn push(&mut self, node: Node, depth: usize) {
        let data = &self.nodes[node];
        match (data.home, &data.recipe) {
            (Some((var, home)), _) if home <= depth => {
                self.scopes[depth].items.push(Item::Get(var))
            }
            (_, Some((op @ Pure::Const(..), _))) => self.scopes[depth].items.push(Item::Pure(*op)),
            _ => match self.hoist(node, depth) {
                true => self.push(node, depth),
                false => {
                    self.compute(node, depth);
                    self.settle(node, depth, Item::Tee);
                }
            },
        }
    }

    /// Computes a node before the loops that do not change it, where an engine would not.
    ///
    /// Cranelift moves a computation out of only one loop if a constant takes part, and would sink
    /// ours back to its use, were it not for a store of the result.
    fn hoist(&mut self, node: Node, depth: usize) -> bool {
        let data = &self.nodes[node];
        let Some((op, args)) = &data.recipe else { return false };
        let mut loops = (data.depth + 1..=depth).filter(|&d| self.scopes[d].is_loop);
        let Some(outermost) = loops.next() else { return false };
        let outside = outermost - 1;
        if op.needs_hoisting() {
            self.compute(node, outside);
            self.settle(node, outside, Item::Set);
            return true;
        }
        let is_leaf =
            |arg: &Node| self.nodes[*arg].recipe.as_ref().is_none_or(|(_, args)| args.is_empty());
        let is_trivial = args.is_empty()
            || matches!(op, Pure::I32Add | Pure::I32Shl) && args.iter().all(is_leaf);
        let pays = loops.next().is_some() && !is_trivial && (data.depth == 0 || !self.cold);
        let Some(sink) = self.sink.filter(|_| pays) else { return false };
        self.push(sink.base, outside);
        self.compute(node, outside);
        self.settle(node, outside, Item::Tee);
        let store = Item::Memory(Memory::store_of(self.ty(node)), sink.offset);
        self.scopes[outside].items.push(store);
        true
    }

    fn compute(&mut self, node: Node, depth: usize) {
        let (op, args) = self.nodes[node].recipe.clone().expect("an effect always has a home");
        for (index, arg) in args.into_iter().enumerate() {
            if let (Pure::MulAdd(precision), 2) = (op, index) {
                self.scopes[depth].items.push(Item::Product(precision));
            }
            self.push(arg, depth);
        }
        self.scopes[depth].items.push(Item::Pure(op));
    }

    fn settle(&mut self, node: Node, depth: usize, keep: fn(Var) -> Item) {
        let var = self.vars.push(self.nodes[node].ty);
        self.nodes[node].home = Some((var, depth));
        self.scopes[depth].items.push(keep(var));
        self.scopes[depth].homed.push(node);
    }
}
