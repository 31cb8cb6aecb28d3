//! Whether a loop's variable can stand still, round after round, because of what the loop watches.
//!
//! In `while (i < n) if (try_lock(i)) i++;` it can. In `while (!done) if (try_insert(i)) done =
//! true; else i++;` it stands still only in the last round. So each path on which the variable
//! keeps its value is followed to the exits, with what the path's branches have shown.

use std::cell::Cell;

use cranelift_entity::EntitySet;
use cuda2wasm_ir::{BinaryOp, Block, CompareOp, Conversion, Inst, Op, UnaryOp, Value};
use rustc_hash::FxHashMap;

use super::Constants;
use crate::analysis::breaks;

/// The most values that are looked at for one variable. After that it may stall.
const MAX_STEPS: u32 = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Round {
    This,
    Next,
}

#[derive(Clone, Copy, PartialEq)]
enum Term {
    Constant(i64),
    Value(Value, Round),
}

/// A condition, in a form that is the same wherever it is computed.
#[derive(Clone, Copy, PartialEq)]
enum Test {
    Flag(Term),
    Compare(CompareOp, Term, Term),
}

/// What is known on one path through the body.
#[derive(Clone, Default)]
struct Path {
    facts: Vec<(Test, bool)>,
    /// Whether a watched value chose it.
    is_watched: bool,
}

type Then<'a> = dyn Fn(&Path) -> bool + 'a;

pub struct Stalls<'a> {
    body: &'a Block,
    constants: &'a Constants,
    /// The values that depend on what the loop watches.
    watched: EntitySet<Value>,
    /// Each value's instruction, and its place among the results.
    definitions: FxHashMap<Value, (&'a Inst, usize)>,
    steps: Cell<u32>,
}

impl<'a> Stalls<'a> {
    pub fn new(body: &'a Block, constants: &'a Constants, watched: EntitySet<Value>) -> Self {
        let mut definitions = FxHashMap::default();
        body.walk(&mut |inst| {
            definitions
                .extend(inst.results.iter().zip(0..).map(|(&it, index)| (it, (inst, index))));
        });
        Self { body, constants, watched, definitions, steps: Cell::new(0) }
    }

    /// Whether the parameter with this index can.
    pub fn can_stall(&self, index: usize) -> bool {
        self.steps.set(0);
        let (param, next) = (self.body.params[index], self.body.yields[index]);
        self.watched.contains(next) && self.stays(next, param, &Path::default())
    }

    /// Whether a value depends on what the loop watches.
    pub fn is_watched(&self, value: Value) -> bool {
        self.watched.contains(value)
    }

    /// Whether one outcome of a comparison ends the loop, whatever else happens.
    pub fn can_end_on(&self, comparison: Value) -> bool {
        self.steps.set(0);
        let (test, _) = self.test(Term::Value(comparison, Round::This), &Path::default());
        let path = |holds| Path { facts: vec![(test, holds)], is_watched: false };
        self.ends(&path(true)) || self.ends(&path(false))
    }

    fn is_tired(&self) -> bool {
        self.steps.replace(self.steps.get().saturating_add(1)) >= MAX_STEPS
    }

    /// Whether `value` can be `param` on a path that goes on from `path`, and not end the loop.
    fn stays(&self, value: Value, param: Value, path: &Path) -> bool {
        if value == param {
            return path.is_watched && !self.ends(path);
        } else if self.is_tired() {
            return true;
        } else if let Some((condition, arms)) = self.choice(value) {
            let mut sides = arms.into_iter().zip([true, false]);
            return sides.any(|(arm, holds)| {
                self.given(condition, holds, path, &|path| self.stays(arm, param, path))
            });
        }
        let adds_nothing = |to, step| self.vanishes(step, path, &|it| self.stays(to, param, it));
        match self.parts(value) {
            Some((Op::Binary(BinaryOp::Add), &[a, b])) => adds_nothing(a, b) || adds_nothing(b, a),
            Some((Op::Binary(BinaryOp::Sub) | Op::PtrAdd, &[a, b])) => adds_nothing(a, b),
            Some((Op::Binary(BinaryOp::And | BinaryOp::Urem | BinaryOp::Srem), &[wrapped, _])) => {
                self.stays(wrapped, param, path)
            }
            _ => false,
        }
    }

    /// Whether `step` can be zero on a path for which `then` holds.
    fn vanishes(&self, step: Value, path: &Path, then: &Then) -> bool {
        if let Some(constant) = self.constants.get(step) {
            return constant == 0 && then(path);
        } else if self.is_tired() {
            return true;
        } else if let Some((condition, arms)) = self.choice(step) {
            let mut sides = arms.into_iter().zip([true, false]);
            return sides.any(|(arm, holds)| {
                self.given(condition, holds, path, &|path| self.vanishes(arm, path, then))
            });
        }
        match self.parts(step) {
            Some((Op::Convert(_) | Op::Binary(BinaryOp::Mul | BinaryOp::Shl), &[inner, ..])) => {
                self.vanishes(inner, path, then)
            }
            Some((Op::Compare(_) | Op::Unary(UnaryOp::Not) | Op::Atomic(..) | Op::Load(_), _)) => {
                self.given(step, false, path, then)
            }
            _ => false,
        }
    }

    /// Whether the loop surely ends in this round or the next.
    fn ends(&self, path: &Path) -> bool {
        breaks(self.body).any(|exit| {
            let is_taken = |round| self.truth(exit.args[0], round, path) == Some(true);
            is_taken(Round::This) || is_taken(Round::Next)
        })
    }

    /// Whether `then` holds for some way in which a condition can have this truth on `path`.
    fn given(&self, condition: Value, holds: bool, path: &Path, then: &Then) -> bool {
        if let Some(known) = self.truth(condition, Round::This, path) {
            return known == holds && then(path);
        } else if self.is_tired() {
            return true;
        }
        match self.parts(condition) {
            Some((Op::Unary(UnaryOp::Not), &[inner])) => self.given(inner, !holds, path, then),
            Some((Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[a, b])) => {
                let decides = op == BinaryOp::Or;
                holds == decides && self.given(a, decides, path, then)
                    || self.given(a, !decides, path, &|path| self.given(b, holds, path, then))
            }
            _ => {
                let (test, is_inverse) = self.test(self.term(condition, Round::This, path), path);
                let facts = [&path.facts[..], &[(test, holds != is_inverse)]].concat();
                then(&Path {
                    facts,
                    is_watched: path.is_watched || self.watched.contains(condition),
                })
            }
        }
    }

    fn truth(&self, condition: Value, round: Round, path: &Path) -> Option<bool> {
        let term = self.term(condition, round, path);
        let (test, is_inverse) = self.test(term, path);
        let known = match test {
            Test::Flag(Term::Constant(flag)) => Some(flag != 0),
            Test::Compare(CompareOp::Eq, Term::Constant(a), Term::Constant(b)) => Some(a == b),
            _ => path.facts.iter().find(|fact| fact.0 == test).map(|fact| fact.1),
        };
        if known.is_some() || self.is_tired() {
            return known.map(|holds| holds != is_inverse);
        }
        let Term::Value(value, round) = term else { return None };
        let truth = |value| self.truth(value, round, path);
        match self.parts(value)? {
            (Op::Unary(UnaryOp::Not), &[inner]) => truth(inner).map(|holds| !holds),
            (Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[a, b]) => {
                let (decides, sides) = (op == BinaryOp::Or, [truth(a), truth(b)]);
                if sides.contains(&Some(decides)) { Some(decides) } else { sides[0].and(sides[1]) }
            }
            _ => None,
        }
    }

    /// The test that a condition makes, and whether it gives the opposite.
    fn test(&self, condition: Term, path: &Path) -> (Test, bool) {
        let Term::Value(value, round) = condition else { return (Test::Flag(condition), false) };
        let Some((Op::Compare(op), &[a, b])) = self.parts(value) else {
            return (Test::Flag(condition), false);
        };
        match (op, self.term(a, round, path), self.term(b, round, path)) {
            (CompareOp::Eq | CompareOp::Ne, flag, Term::Constant(0)) => {
                let (test, is_inverse) = self.test(flag, path);
                (test, is_inverse != (op == CompareOp::Eq))
            }
            (CompareOp::Ne, a, b) => (Test::Compare(CompareOp::Eq, a, b), true),
            (CompareOp::Sle, a, b) => (Test::Compare(CompareOp::Slt, b, a), true),
            (CompareOp::Ule, a, b) => (Test::Compare(CompareOp::Ult, b, a), true),
            (_, a, b) => (Test::Compare(op, a, b), false),
        }
    }

    /// What a value is, as far as the path tells.
    fn term(&self, value: Value, round: Round, path: &Path) -> Term {
        if let Some(constant) = self.constants.get(value) {
            return Term::Constant(constant);
        } else if !self.definitions.contains_key(&value) {
            return match self.body.params.iter().position(|&param| param == value) {
                Some(index) if round == Round::Next => {
                    self.term(self.body.yields[index], Round::This, path)
                }
                _ => Term::Value(value, Round::This),
            };
        }
        let same = match (self.choice(value), self.parts(value)) {
            _ if self.is_tired() => None,
            (Some((condition, arms)), _) => {
                self.truth(condition, round, path).map(|holds| arms[usize::from(!holds)])
            }
            (_, Some((Op::Convert(Conversion::Zext), &[inner]))) => Some(inner),
            _ => None,
        };
        same.map_or(Term::Value(value, round), |same| self.term(same, round, path))
    }

    /// The condition that chooses a value, and what it is if that holds and if not.
    fn choice(&self, value: Value) -> Option<(Value, [Value; 2])> {
        let &(inst, index) = self.definitions.get(&value)?;
        match inst.op {
            Op::Select => Some((inst.args[0], [inst.args[1], inst.args[2]])),
            Op::If => Some((inst.args[0], [0, 1].map(|arm| inst.blocks[arm].yields[index]))),
            _ => None,
        }
    }

    fn parts(&self, value: Value) -> Option<(Op, &'a [Value])> {
        self.definitions.get(&value).map(|(inst, _)| (inst.op, &inst.args[..]))
    }
}
