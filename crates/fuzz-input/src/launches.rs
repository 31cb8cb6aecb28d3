//! The targets that read what a launch is made of: a module, a command line and an array.

use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, io};

use anyhow::Result;
use cuda2wasm_cli::{Bindings, Invocation};
use cuda2wasm_compiler::{Compiled, Options, Source, compile};
use cuda2wasm_format::{DataType, Manifest, StoredModule};
use cuda2wasm_runtime::{Device, Kernel, Launch, Module, Optimization, Output};
use wasm_encoder::{CustomSection, Section};

pub const MANIFEST_WORDS: &str = "scalar pointer array struct opaque bool char u8 i16 f16 f64 true \
    false null [] {} vector required optional trap access \"heap\":8, \"heap\":true, \
    \"cooperative\":\"required\",";

pub const ARGUMENT_WORDS: &str = "[ ] { } , : = @ - -- \" . zeros range random null true inf nan \
    0x 1e39 0.5f é kernel grid block shared timeout threads gpu arch std fmad gencode Xcompiler \
    run bench transpile check validate suite cc";

pub const NPY_WORDS: &str = "True False ( ) [ ] , < > | f2 f8 f16 i8 u1 b1 c8 c16 S0 U3 V0 V8 O \
    M8[ns] ('a','<f4',(2,)), é";

/// Parameters and variables of every kind.
const EVERYTHING: &str = r#"
    #include <cuda_fp16.h>
    struct Empty {};
    union Either { int i; float f; };
    struct View { const float* data; short size[2]; Either either; Empty empty; };
    __constant__ float table[2][3] = {1, 2};
    __device__ View view;
    __device__ const char* text = "text";
    __global__ void k(int n, double d, float* x, half2* h, void* raw, View v, View* views) {
        if (n == 1) *x = table[0][1] + view.size[0] + *text;
    }"#;
/// A value of every form, for those.
pub const VALUES: &str = "n=0 d=0.5 x=[[1,2],[3,4]] h=random:3 raw=@x table=range:4 \
    v={data:[1],size:[1,2],either:{f:1},empty:{}} views=[[@v.data,[3],[4],[]]]";

pub static COMPILED: LazyLock<Compiled> = LazyLock::new(|| {
    let options = Options { force_scalar: true, ..Options::default() };
    compile(Source::new("k.cu", EVERYTHING), &options).unwrap()
});

static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    let builder = Device::builder().threads(1).cache(None).optimization(Optimization::None);
    builder.memory_limit(1 << 18).output(Output::to(io::sink())).build().unwrap()
});

static KERNEL: LazyLock<Kernel> =
    LazyLock::new(|| DEVICE.load(&COMPILED.wasm).unwrap().kernel("k").unwrap());

/// The input is a module, or else another manifest for [`COMPILED`], whose kernels are then launched.
/// Altered code is only loaded: it may loop without polling, which no time limit can stop.
pub fn module(input: &[u8]) {
    let mut wasm = input.to_vec();
    let is_manifest = !input.starts_with(b"\0asm");
    if is_manifest {
        wasm.clone_from(&COMPILED.wasm);
        CustomSection { name: Manifest::SECTION.into(), data: input.into() }.append_to(&mut wasm);
    }
    show(StoredModule::read(&wasm).and_then(|stored| stored.shaders()).map_err(Into::into));
    let launch = |module| if is_manifest { launch_each(&module) } else { Ok(()) };
    show(DEVICE.load(&wasm).map_err(Into::into).and_then(launch));
}

fn launch_each(module: &Module) -> Result<()> {
    module.kernels().try_for_each(|kernel| {
        let params = kernel.signature().params.iter();
        let values = params.map(|it| format!("{}={}", it.name, example(&it.ty).trim_matches('"')));
        let bindings = Bindings::new(&kernel, &Vec::from_iter(values))?;
        let launch = Launch::new(2, 33).with_timeout(Duration::from_millis(100));
        show(kernel.launch(launch, &bindings.arguments()[..]).map_err(Into::into));
        bindings.summary().map(drop)
    })
}

fn example(ty: &DataType) -> String {
    match ty {
        DataType::Pointer { .. } | DataType::Array { .. } => "\"range:1\"".into(),
        DataType::Struct(layout) => {
            let fields = Vec::from_iter(layout.fields.iter().map(|field| example(&field.ty)));
            format!("[{}]", fields.join(","))
        }
        _ => "1".into(),
    }
}

/// Each line is a word. Commands are parsed and not obeyed, as they could write any file.
pub fn arguments(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    // With a slash, a value could name a device that never ends.
    let words: Vec<_> = text.lines().filter(|word| !word.contains('/')).collect();
    match words.split_first() {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        Some((&"cc", rest)) => {
            show(cuda2wasm_cc::CommandLine::parse(rest.iter().copied()).map_err(Into::into));
        }
        Some((&"run", rest)) => show(Invocation::parse(rest).and_then(|invocation| {
            invocation.options();
            show(invocation.launch().and_then(|launch| Ok(KERNEL.check(launch)?)));
            Bindings::new(&KERNEL, &invocation.values)?.summary()
        })),
        _ => show(cuda2wasm_cli::check_usage(["cuda2wasm"].iter().chain(&words).map(Into::into))),
    }
}

/// The input is a `.npy` file, or else the header of one. What is read must survive being saved.
pub fn npy(input: &[u8]) {
    let round_trip = |contents: &[u8]| {
        fs::write("input.npy", contents)?;
        let values = VALUES.replace("raw=@x", "raw=input.npy");
        let bindings =
            Bindings::new(&KERNEL, &Vec::from_iter(values.split(' ').map(String::from)))?;
        let mut saved = Vec::new();
        bindings.inspect("raw", |array| array.save(&mut saved)).unwrap();
        anyhow::Ok((bindings.array("raw")?.buffer.download()?, saved))
    };
    let mut contents = input.to_vec();
    if !input.starts_with(b"\x93") {
        let length = (input.len() as u32).to_le_bytes();
        contents = [b"\x93NUMPY\x02\0", &length[..], input, &Vec::from_iter(0..48)].concat();
    }
    show(
        round_trip(&contents).map(|(data, saved)| assert_eq!(round_trip(&saved).unwrap().0, data)),
    );
}

/// An error is fine, if it can be shown.
fn show<T>(result: Result<T>) {
    if let Err(error) = result {
        assert!(!format!("{error:#}").is_empty());
    }
}
