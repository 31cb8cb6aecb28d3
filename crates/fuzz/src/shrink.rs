//! Makes a failing case as small as it can be while it still fails.

use crate::case::{Case, Shape};

/// The smallest case found for which `fails` holds, as it does for `case`.
pub fn shrink(mut case: Case, mut fails: impl FnMut(&Case) -> bool) -> Case {
    let mut alone = case.shapes.iter().map(|&shape| Case { shapes: vec![shape], ..case.clone() });
    case = alone.find(&mut fails).unwrap_or(case);
    loop {
        let before = (case.print().source, case.shapes.clone());
        let (mut index, mut source) = (0, before.0.clone());
        while let Some(candidate) = simplified(&case, index) {
            let text = candidate.print().source;
            if text != source && fails(&candidate) {
                (case, source) = (candidate, text);
            } else {
                index += 1;
            }
        }
        while let Some(candidate) = smaller_launches(&case).into_iter().find(&mut fails) {
            case = candidate;
        }
        if before == (source, case.shapes.clone()) {
            return case;
        }
    }
}

/// `case` with simplification number `index`, if there are that many.
fn simplified(case: &Case, mut index: usize) -> Option<Case> {
    let mut case = case.clone();
    let declarations = case.declarations.iter_mut().map(|declaration| &mut declaration.code);
    let changed =
        [&mut case.body].into_iter().chain(declarations).any(|code| code.simplify(&mut index));
    changed.then_some(case)
}

/// `case` with one number of its first launch halved, in every way.
fn smaller_launches(case: &Case) -> Vec<Case> {
    let halved = (0..7).filter_map(|index| {
        let mut shape: Shape = case.shapes[0];
        let size =
            shape.grid.iter_mut().chain(&mut shape.block).chain([&mut shape.n]).nth(index)?;
        *size = Some(*size / 2).filter(|&half| half > 0)?;
        Some(Case { shapes: vec![shape], ..case.clone() })
    });
    halved.collect()
}
