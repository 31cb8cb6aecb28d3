//! Numbers each instruction that runs, together with the calls that led to it.

use std::cmp::Ordering;

use cranelift_entity::SecondaryMap;
use cuda2wasm_interp::{Code, Pc};
use cuda2wasm_ir::{FuncId, Span};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Subject;
use crate::roles::Role;

/// Past this many, the calls of a function share a context.
const MAX_CONTEXTS: usize = 1 << 16;

/// An instruction in a [`Context`]. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub u32);

/// A function, as one chain of calls reaches it. The default is the kernel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Context(u32);

#[derive(Clone, Copy, Default)]
struct SiteData {
    context: Context,
    pc: Pc,
    role: Role,
    callee: Option<Context>,
}

struct ContextData {
    function: FuncId,
    caller: Option<Site>,
    /// By [`Pc`].
    sites: Vec<Site>,
    /// Whether other chains of calls, such as recursive ones, lead to it too.
    is_shared: bool,
}

pub struct Sites<'a> {
    subject: &'a Subject,
    sites: Vec<SiteData>,
    contexts: Vec<ContextData>,
    latest: SecondaryMap<FuncId, Option<Context>>,
    skips: FxHashMap<(Site, Site), bool>,
}

impl<'a> Sites<'a> {
    pub fn new(subject: &'a Subject, kernel: FuncId) -> Self {
        let (sites, (contexts, latest, skips)) = (vec![SiteData::default()], Default::default());
        let mut sites = Self { subject, sites, contexts, latest, skips };
        sites.add_context(kernel, None);
        sites
    }

    #[inline]
    pub fn at(&mut self, context: Context, pc: Pc) -> Site {
        match self.contexts[context.0 as usize].sites.get(pc as usize) {
            Some(&site) if site != Site::default() => site,
            _ => self.add(context, pc),
        }
    }

    #[cold]
    fn add(&mut self, context: Context, pc: Pc) -> Site {
        let ContextData { function, sites, .. } = &mut self.contexts[context.0 as usize];
        let result = self.subject.program().code(*function).result(pc);
        let role = result.map(|value| self.subject.roles[*function][value]).unwrap_or_default();
        sites.resize(sites.len().max(pc as usize + 1), Site::default());
        sites[pc as usize] = Site(self.sites.len() as u32);
        self.sites.push(SiteData { context, pc, role, callee: None });
        sites[pc as usize]
    }

    fn add_context(&mut self, function: FuncId, caller: Option<Site>) -> Context {
        let context = Context(self.contexts.len() as u32);
        self.contexts.push(ContextData { function, caller, sites: Vec::new(), is_shared: false });
        self.latest[function] = Some(context);
        context
    }

    /// The context that a call of `function` leads to.
    pub fn callee(&mut self, call: Site, function: FuncId) -> Context {
        if let Some(context) = self.data(call).callee {
            return context;
        }
        let mut callers = self.chain(call).map(|site| self.data(site).context);
        let recursive = callers.find(|&context| self.function(context) == function);
        drop(callers);
        let crowded = self.latest[function].filter(|_| self.contexts.len() >= MAX_CONTEXTS);
        let shared = recursive.or(crowded);
        shared.inspect(|context| self.contexts[context.0 as usize].is_shared = true);
        let context = shared.unwrap_or_else(|| self.add_context(function, Some(call)));
        self.sites[call.0 as usize].callee = Some(context);
        context
    }

    #[inline]
    fn data(&self, site: Site) -> &SiteData {
        &self.sites[site.0 as usize]
    }

    #[inline]
    pub fn role(&self, site: Site) -> Role {
        self.data(site).role
    }

    #[inline]
    pub fn function(&self, context: Context) -> FuncId {
        self.contexts[context.0 as usize].function
    }

    pub fn is_in_library(&self, site: Site) -> bool {
        self.subject.module.functions[self.function(self.data(site).context)].library
    }

    fn code(&self, site: Site) -> &'a Code {
        self.subject.program().code(self.function(self.data(site).context))
    }

    /// A site, then the call that it is in, and so on.
    fn chain(&self, site: Site) -> impl Iterator<Item = Site> {
        let caller = |&site: &Site| self.contexts[self.data(site).context.0 as usize].caller;
        std::iter::successors((site != Site::default()).then_some(site), caller)
    }

    /// The place in the user's code, and those of the calls that it is in.
    pub fn spans(&self, site: Site) -> impl Iterator<Item = Span> {
        let own = self.chain(site).filter(|&site| !self.is_in_library(site));
        own.map(|site| self.code(site).span(self.data(site).pc))
    }

    pub fn span(&self, site: Site) -> Span {
        self.spans(site).next().unwrap_or_default()
    }

    /// The [`chain`](Self::chain), from the kernel inward.
    fn path(&self, site: Site) -> SmallVec<[Site; 8]> {
        let mut path: SmallVec<_> = self.chain(site).collect();
        path.reverse();
        path
    }

    /// Compares by program order.
    pub fn compare(&self, a: Site, b: Site) -> Ordering {
        let pcs = |site| self.path(site).into_iter().map(|site| self.data(site).pc);
        pcs(a).cmp(pcs(b))
    }

    /// Whether a thread at `later` has gone past `earlier` for good, and not taken the other arm of
    /// a branch, which is what a thread that returns early does.
    pub fn skips(&mut self, earlier: Site, later: Site) -> bool {
        if let Some(&known) = self.skips.get(&(earlier, later)) {
            return known;
        }
        let mut skips = false;
        for (a, b) in self.path(earlier).into_iter().zip(self.path(later)) {
            let (code, &SiteData { context, pc: first, .. }) = (self.code(a), self.data(a));
            let last = self.data(b).pc;
            let is_shared = self.contexts[context.0 as usize].is_shared;
            if is_shared || first > last || code.share_a_loop(first, last) {
                break;
            } else if first < last {
                skips = !code.are_alternatives(first, last);
                break;
            }
        }
        self.skips.insert((earlier, later), skips);
        skips
    }
}
