//! Which declarations the kernels need.
//!
//! NVRTC reads every body that it is given, even one that we never had to check. So a declaration
//! is kept if device code could use it and a kept one mentions its name.

use cuda2wasm_ir::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bundled_path;
use crate::error::Result;
use crate::preprocess::{Keyword, Punct, Symbol, Token, TokenKind};
use crate::sema::context::Cx;
use crate::sema::entity::Function;
use crate::syntax::ast::{Access, Id, Pos, TokenRange};
use crate::syntax::index::{self, Item, ItemKind, Role};

/// The bundled headers whose every declaration is plain C++.
const STANDARD_HEADERS: &[&str] = &[
    "algorithm",
    "builtin/c_types.h",
    "builtin/rare_traits.h",
    "builtin/tuple/elements.h",
    "builtin/tuple/tuple.h",
    "compare",
    "limits",
    "stdint.h",
    "tuple",
    "type_traits",
    "utility",
];

/// The part of `std` that NVRTC defines.
const BUILT_INTO_NVRTC: [&str; 3] = ["forward", "initializer_list", "move"];
/// What CUDA no longer has, and the bundled headers define through what it does.
const RETIRED: [&str; 7] =
    ["__all", "__any", "__ballot", "__shfl", "__shfl_down", "__shfl_up", "__shfl_xor"];
/// What a range-based `for` and a structured binding use without naming it.
const IMPLIED: [&[&str]; 2] = [&["begin", "end"], FOR_BINDINGS];
const FOR_BINDINGS: &[&str] = &["get", "tuple_element", "tuple_size"];

/// A declaration that device code could use.
struct Candidate {
    /// Its tokens, without the members that only the host can use.
    ranges: Vec<TokenRange>,
    kept: bool,
}

struct Selector<'a> {
    cx: Cx<'a>,
    kernels: FxHashSet<Id>,
    /// Where the declarations start that the front end has read.
    reached: FxHashSet<Pos>,
    /// The user's global names. A bundled declaration that has one is left out.
    own_names: FxHashSet<Id>,
    namespaces: FxHashSet<Symbol>,
    /// The headers that the file takes from `cuda/std`, and that NVIDIA's would clash with.
    from_libcu: Vec<&'a str>,
    candidates: Vec<Candidate>,
    by_name: FxHashMap<Symbol, Vec<usize>>,
    /// Candidates to keep.
    wanted: Vec<usize>,
}

/// The tokens to keep, in order.
pub(super) fn ranges<'a>(
    cx: Cx<'a>,
    kernels: &[&'a Function<'a>],
    module: &Module,
) -> Result<Vec<TokenRange>> {
    let items = index::unit(cx.source)?;
    let declared: Vec<_> = cx.bindings.borrow().keys().copied().collect();
    let entries =
        declared.into_iter().flat_map(|(scope, id)| scope.named(id)).flat_map(|it| it.entry);
    let reached = entries.filter(|entry| entry.syntax.known().is_some());
    let own = items.iter().filter(|item| !cx.is_library(cx.span_at(item.tokens.start)));
    let mut selector = Selector {
        cx,
        kernels: kernels.iter().map(|kernel| kernel.id).collect(),
        reached: reached.map(|entry| entry.item.tokens.start).collect(),
        own_names: own.flat_map(|item| item.names).map(|name| name.id).collect(),
        namespaces: FxHashSet::default(),
        from_libcu: (cx.unit.sources.files().iter())
            .filter_map(|file| bundled_path(file)?.strip_prefix("cuda/std/"))
            .filter(|name| matches!(*name, "array" | "tuple"))
            .collect(),
        candidates: Vec::new(),
        by_name: FxHashMap::default(),
        wanted: Vec::new(),
    };
    selector.collect(items, "")?;
    // A kernel's name also has its template arguments.
    let variables = module.globals.values().filter(|global| global.host_type.is_some());
    let names = module.kernels.iter().map(|kernel| &kernel.name);
    let names = names.chain(variables.map(|variable| &variable.name));
    let words = names.flat_map(|name| name.split(|c: char| c != '_' && !c.is_alphanumeric()));
    let implied = if may_bind_standard_type(cx) { FOR_BINDINGS } else { &[] };
    let words = words.chain(implied.iter().copied());
    words.filter_map(|word| cx.source.symbols.get(word)).for_each(|word| selector.mention(word));
    selector.close();
    Ok(selector.candidates.into_iter().filter(|one| one.kept).flat_map(|one| one.ranges).collect())
}

/// Whether a structured binding may need our `std::tuple_size`, and libcu++ declares no other.
fn may_bind_standard_type(cx: Cx) -> bool {
    let has_header = |starts: &[&str]| {
        let mut loaded = cx.unit.sources.files().iter().filter_map(bundled_path);
        loaded.any(|path| starts.iter().any(|start| path.starts_with(start)))
    };
    let starts_binding = |tokens: &[Token]| {
        tokens[0].kind == Keyword::Auto.into()
            && tokens[1..].iter().any(|token| token.kind == Punct::LBracket.into())
    };
    has_header(&["array", "tuple"])
        && !has_header(&["cooperative_groups", "cub/", "cuda/"])
        && cx.source.tokens.windows(3).any(starts_binding)
}

impl<'a> Selector<'a> {
    /// Lists the candidates among `items`, whose outermost namespace is `namespace`.
    fn collect(&mut self, items: &'a [Item<'a>], namespace: &str) -> Result<()> {
        for item in items {
            let TokenRange { start, end } = item.tokens;
            if let ItemKind::Namespace(name, inner) = item.kind {
                self.namespaces.extend(name);
                let own = name.map_or("", |name| self.cx.spell(Id::Plain(name)));
                let namespace = if namespace.is_empty() { own } else { namespace };
                if self.bundled_path(item).is_some() && !matches!(namespace, "std" | "__lib") {
                    self.namespaces.extend(inner.iter().filter_map(|item| match item.kind {
                        ItemKind::Namespace(nested, _) => nested,
                        _ => None,
                    }));
                    continue;
                }
                // In `namespace a::b { }`, the braces belong to `b`.
                let opening = (start..end).find(|&pos| self.is(pos, Punct::LBrace)).unwrap_or(end);
                let body = match inner {
                    [nested] if nested.tokens.start < opening => nested.tokens,
                    _ => TokenRange { start: opening + 1, end: end - 1 },
                };
                self.add(vec![TokenRange { start, end: body.start }], true);
                self.collect(inner, namespace)?;
                self.add(vec![TokenRange { start: body.end, end }], true);
            } else if let ItemKind::UsingNamespace = item.kind {
                let known = |name| self.namespaces.contains(&name);
                let exists =
                    self.words(item.tokens).all(known) && self.bundled_path(item).is_none();
                self.add(vec![item.tokens], exists);
            } else if self.is_portable(item, namespace) && self.is_for_device(item) {
                self.add_declaration(item)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, ranges: Vec<TokenRange>, kept: bool) {
        self.candidates.push(Candidate { ranges, kept });
    }

    fn add_declaration(&mut self, item: &Item) -> Result<()> {
        let index = self.candidates.len();
        let is_own = self.bundled_path(item).is_none();
        // A host's header may have `constexpr` operators too, which would bring all of it in.
        let is_meant =
            item.keywords.has(Keyword::Device) || self.reached.contains(&item.tokens.start);
        if let ItemKind::UsingEnum = item.kind {
            self.wanted.push(index);
        }
        for name in item.names {
            // An operator or constructor is also used without being named.
            let is_implied = !matches!(name.id, Id::Plain(_))
                || IMPLIED.iter().any(|names| names.contains(&self.cx.spell(name.id)));
            if is_own && is_implied && (is_meant || name.role == Role::Tag) {
                self.wanted.push(index);
            }
            if let Id::Plain(name) = name.id {
                self.by_name.entry(name).or_default().push(index);
            }
            if let (Role::NamespaceAlias, Id::Plain(alias)) = (name.role, name.id) {
                self.namespaces.insert(alias);
            }
        }
        let mut ranges = Vec::new();
        self.without_host_members(item, &mut ranges)?;
        self.add(ranges, false);
        Ok(())
    }

    /// Whether NVRTC should get it: all that is the user's, and of ours the standard library.
    fn is_portable(&self, item: &Item, namespace: &str) -> bool {
        let Some(path) = self.bundled_path(item) else { return !self.imports_host_name(item) };
        let is_standard = STANDARD_HEADERS.contains(&path);
        let is_basic = path == "builtin/primitives.h" || path.starts_with("builtin/math");
        let is_template = matches!(item.kind, ItemKind::Template);
        let is_type = item.names.iter().all(|name| matches!(name.role, Role::Tag | Role::Alias));
        let is_among =
            |list: &[&str]| item.names.iter().any(|it| list.contains(&self.cx.spell(it.id)));
        let is_hidden = |word| self.own_names.contains(&Id::Plain(word));
        match namespace {
            "std" if item.names.iter().any(|name| name.role == Role::Using) => {
                !self.words(item.tokens).any(is_hidden)
            }
            "std" | "__lib" if self.from_libcu.iter().any(|name| path.contains(name)) => false,
            "std" if path == "builtin/cuda/layouts.h" => false,
            "std" => !is_among(&BUILT_INTO_NVRTC),
            "__lib" => is_standard || (is_type && is_basic),
            _ if path == "builtin/host_types.h" => {
                item.names.iter().all(|it| it.role == Role::Alias)
            }
            // The templates here take integers for `double`, as <cmath> does.
            _ if is_template => path == "builtin/math.h" || is_among(&RETIRED),
            _ => (is_standard || is_among(&RETIRED)) && !self.words(item.tokens).any(is_hidden),
        }
    }

    /// Whether it is `using std::name;` for a name that only the host's library has.
    fn imports_host_name(&self, item: &Item) -> bool {
        let spell = |word| self.cx.spell(Id::Plain(word));
        let is_known =
            |word| self.by_name.contains_key(&word) || BUILT_INTO_NVRTC.contains(&spell(word));
        let mut words = self.words(item.tokens);
        item.names.iter().any(|name| name.role == Role::Using)
            && words.next().is_some_and(|first| spell(first) == "std")
            && !words.all(is_known)
    }

    fn is_for_device(&self, item: &Item) -> bool {
        use Keyword::*;
        let has_role = |role| item.names.iter().any(|name| name.role == role);
        if matches!(item.kind, ItemKind::StaticAssert | ItemKind::Instantiation) {
            false
        } else if item.keywords.has(Global) {
            item.names.iter().any(|name| self.kernels.contains(&name.id))
        } else if item.keywords.has_any(&[Device, Constant, Shared, Managed, Constexpr, Consteval])
        {
            true
        } else if has_role(Role::Function) || has_role(Role::Variable) {
            has_role(Role::Tag) || has_role(Role::Enumerator) || self.is_plain_constant(item)
        } else {
            true
        }
    }

    /// Whether it is a constant that the front end has read, or that names nothing but itself.
    fn is_plain_constant(&self, item: &Item) -> bool {
        // A variable with its initialiser in parentheses is indexed as a function.
        let is_variable = |name: &index::Declared| {
            let first = self.cx.source.tokens.get(name.pos as usize + 2).map(|token| token.kind);
            name.role != Role::Function || matches!(first, Some(TokenKind::Number(_)))
        };
        let is_simple = self.words(item.tokens).count() == item.names.len();
        item.keywords.has(Keyword::Const)
            && item.names.iter().all(is_variable)
            && (is_simple || self.reached.contains(&item.tokens.start))
    }

    /// Appends the tokens of `item`, leaving out the host's functions if it defines a class.
    fn without_host_members(&self, item: &Item, ranges: &mut Vec<TokenRange>) -> Result<()> {
        let TokenRange { mut start, end } = item.tokens;
        let class = item.names.iter().find(|name| name.role == Role::Tag && name.defined);
        if let Some(class) = class
            && !(start..class.pos).any(|pos| self.is(pos, Keyword::Enum))
            && let Some(open) = (class.pos..end).find(|&pos| self.is(pos, Punct::LBrace))
        {
            let name = if let Id::Plain(name) = class.id { Some(name) } else { None };
            for member in index::members(self.cx.source, open + 1, name, Access::Public)? {
                ranges.push(TokenRange { start, end: member.tokens.start });
                start = member.tokens.end;
                if !self.is_host_method(member) {
                    let span = self.cx.span_at(start);
                    self.cx.deeper(span, || self.without_host_members(member, ranges))?;
                }
            }
        }
        ranges.push(TokenRange { start, end });
        Ok(())
    }

    /// A virtual one must stay for the layout, and `= default` or `= delete` serves both sides.
    fn is_host_method(&self, member: &Item) -> bool {
        use Keyword::*;
        let last_word = self.cx.source.tokens[member.tokens.end as usize - 2].kind;
        member.names.iter().any(|name| name.role == Role::Function)
            && !member.keywords.has_any(&[Device, Constexpr, Consteval, Virtual])
            && !matches!(last_word, TokenKind::Keyword(Default | Delete))
    }

    fn mention(&mut self, name: Symbol) {
        self.wanted.extend(self.by_name.remove(&name).unwrap_or_default());
    }

    /// Keeps what is wanted, and all that it mentions.
    fn close(&mut self) {
        let directives = self.candidates.iter().filter(|one| one.kept).flat_map(|one| &one.ranges);
        let mut words: Vec<_> = directives.flat_map(|&range| self.words(range)).collect();
        loop {
            words.drain(..).for_each(|word| self.mention(word));
            let Some(index) = self.wanted.pop() else { return };
            if !std::mem::replace(&mut self.candidates[index].kept, true) {
                words.extend(self.candidates[index].ranges.iter().flat_map(|&it| self.words(it)));
            }
        }
    }

    fn words(&self, range: TokenRange) -> impl Iterator<Item = Symbol> + use<'a> {
        let tokens = &self.cx.source.tokens[range.start as usize..range.end as usize];
        let symbols = self.cx.source.symbols;
        tokens.iter().filter_map(|token| match token.kind {
            TokenKind::Ident(word) => Some(word),
            // This result of `<=>` names the other two.
            TokenKind::Punct(Punct::Spaceship) => symbols.get("strong_ordering"),
            _ => None,
        })
    }

    fn is(&self, pos: Pos, kind: impl Into<TokenKind>) -> bool {
        self.cx.source.tokens[pos as usize].kind == kind.into()
    }

    /// PyTorch's stand-in is plain CUDA that NVRTC lacks, so it counts as the user's.
    fn bundled_path(&self, item: &Item) -> Option<&'a str> {
        let sources = &self.cx.unit.sources;
        bundled_path(sources.file(sources.outermost(self.cx.span_at(item.tokens.start)))?)
            .filter(|&path| path != "torch.h")
    }
}
