//! What `printf` writes, and in what order.

use std::io::{self, Write};

use cuda2wasm_runtime::{Error, Launch, Output};

use crate::{builder, devices, kernel};

#[test]
fn blocks_print_in_order_even_past_what_is_held_back() {
    // Each block prints 10 MB, in lines that a wide field makes cheap.
    let source = r#"__global__ void k() {
        for (int i = 0; i < 200; i++) printf("%-50000d\n", blockIdx.x * 200 + i);
    }"#;
    let output = Output::capture();
    let device = builder().output(output.clone()).build().unwrap();
    kernel(&device, source).launch(Launch::new(3, 1), ()).unwrap();
    let text = String::from_utf8(output.take()).unwrap();
    assert!(
        text.lines().map(|line| line.split_once(' ').unwrap().0.parse::<i32>().unwrap()).eq(0..600)
    );
}

#[test]
fn many_small_blocks_print_in_order() {
    let source = r#"__global__ void k() { if (blockIdx.x % 3) printf("%d ", blockIdx.x); }"#;
    let expected: String = (0..20_000).filter(|i| i % 3 != 0).map(|i| format!("{i} ")).collect();
    for device in devices() {
        let output = Output::capture();
        let kernel = kernel(&device, source).with_output(output.clone());
        for _ in 0..2 {
            kernel.launch(Launch::new(20_000, 1), ()).unwrap();
            assert!(output.take() == expected.as_bytes());
        }
    }
}

#[test]
fn text_from_before_a_fault_is_kept() {
    let source = r#"__global__ void k() {
        printf("before\n");
        printf("%s\n", (const char*)8);
    }"#;
    for device in devices() {
        let output = Output::capture();
        let failed =
            kernel(&device, source).with_output(output.clone()).launch(Launch::new(1, 1), ());
        assert!(failed.unwrap_err().to_string().starts_with("kernel.cu:3:"));
        assert_eq!(output.take(), b"before\n");
    }
}

#[test]
fn a_kernel_outlives_its_broken_output() {
    struct Broken;
    impl Write for Broken {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let source = r#"__global__ void k(int* done) { printf("%20000d", 1); *done = 1; }"#;
    for device in devices() {
        let done = device.zeros::<i32>(1).unwrap();
        let kernel = kernel(&device, source).with_output(Output::to(Broken));
        assert!(matches!(kernel.launch(Launch::new(1, 1), (&done,)), Err(Error::Output(_))));
        assert_eq!(done.download().unwrap(), [1]);
    }
}
