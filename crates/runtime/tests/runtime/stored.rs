//! Modules that released compilers wrote. They are never regenerated: each must run as it is.

use cuda2wasm_runtime::Launch;

use crate::builder;

#[test]
fn a_module_in_format_1_runs() {
    let device = builder().build().unwrap();
    let module = device.load(include_bytes!("../stored/sum-v1.wasm")).unwrap();
    let values: Vec<f32> = (0..1000u16).map(f32::from).collect();
    let (values, mut total) = (device.upload(&values).unwrap(), device.upload(&[0f32]).unwrap());
    module.kernel("sum").unwrap().launch(Launch::cover(1000), (&values, &mut total, 1000)).unwrap();
    assert_eq!(total.download().unwrap(), [499_500.0]);
}
