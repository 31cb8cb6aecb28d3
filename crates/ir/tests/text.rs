//! The text form and the verifier.

use cuda2wasm_ir::{Module, Rule, verify};

const EVERYTHING: &str = include_str!("everything.ir");

#[test]
fn text_survives_a_round_trip() {
    let module: Module = EVERYTHING.parse().unwrap();
    assert_eq!(verify(&module), Ok(()));
    assert_eq!(format!("{module:#}"), EVERYTHING);
    assert_eq!(module.to_string().parse(), Ok(module));
}

#[test]
fn truncated_text_is_an_error_or_a_module() {
    let ends = (0..EVERYTHING.len()).step_by(7);
    assert!(ends.filter(|&end| EVERYTHING[..end].parse::<Module>().is_err()).count() > 100);
}

#[test]
fn a_parse_error_names_its_line() {
    let error = "fn0 \"f\" {\n  a: i32 = add b, 1\n}".parse::<Module>().unwrap_err();
    assert_eq!(error.to_string(), "line 2: expected a defined value, found `b`");
}

#[test]
fn each_broken_rule_is_named() {
    for (body, rule) in [
        ("if true { a: i32 = undef }\n b: i32 = not a", Rule::InScope),
        ("a: i32 = not a", Rule::InScope),
        ("a: i32 = add 1, 1i64", Rule::Types),
        ("a: i64 = zext true", Rule::Types),
        ("a: i32 = if true { yield 1 }", Rule::IfBlocks),
        ("loop 1 (i: i32) { yield true }", Rule::LoopBlock),
        ("loop { if true { break_if true } }", Rule::Break),
        ("a: i32 = loop { break_if true }", Rule::Break),
        ("a: ptr = addr.slot0", Rule::Exists),
        ("store.i32.align3 0ptr, 1", Rule::Alignment),
        ("yield 1", Rule::KernelSignature),
        ("call.fn0", Rule::KernelCalled),
    ] {
        let module = format!("kernel \"k\" fn0\nfn0 \"k\" {{ {body} }}").parse().unwrap();
        assert_eq!(verify(&module).map_err(|error| error.rule), Err(rule), "{body}");
    }
}
