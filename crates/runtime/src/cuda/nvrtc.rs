//! From source to an image that the driver loads. This needs no GPU.

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::PathBuf;
use std::{env, fs, ptr};

use cuda2wasm_compiler::{Lowered, Options, Source, extract};
use cuda2wasm_ir::{Diagnostic, Global, Span};
use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;

use super::{check_version, unavailable};
use crate::{Error, Result, without_parameters};

/// What NVRTC made of a file.
pub(super) struct Image {
    /// A cubin, or PTX with a final zero.
    pub bytes: Vec<u8>,
    pub lowered: Lowered,
    /// The symbol of each kernel, and then of each of the [`variables`].
    pub symbols: Vec<CString>,
}

/// The variables that a host may read and write.
pub(super) fn variables(lowered: &Lowered) -> impl Iterator<Item = &Global> {
    lowered.module.globals.values().filter(|global| global.host_type.is_some())
}

/// Fails unless NVRTC's library can be loaded, and is new enough.
pub fn check_nvrtc() -> Result<()> {
    // SAFETY: this loads NVIDIA's library, which every other call would, and with a panic.
    if !unsafe { sys::is_culib_present() } {
        return Err(unavailable("NVRTC's library (libnvrtc) was not found"));
    }
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it writes two numbers.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result().map_err(failed)?;
    check_version("NVRTC", major, minor)
}

/// The image that the `cuda` device would load on a GPU of compute capability `arch`, such as 80:
/// a cubin, or PTX if NVRTC is older than that GPU. It needs NVRTC, and no driver.
pub fn compile_with_nvrtc(source: Source, options: &Options, arch: u32) -> Result<Vec<u8>> {
    check_nvrtc()?;
    Ok(compile(source, options, arch)?.bytes)
}

pub(super) fn compile(source: Source, options: &Options, arch: u32) -> Result<Image> {
    let (lowered, text) = extract(source, options)?;
    let kernels = lowered.module.kernels.iter().map(|kernel| address_of(&kernel.name));
    let expressions = kernels.chain(variables(&lowered).map(|global| format!("&{}", global.name)));
    let expressions = expressions.map(c_string).collect::<Result<Vec<_>>>()?;

    let newest = supported_archs()?.into_iter().filter(|&known| known <= arch).max();
    let newest =
        newest.ok_or_else(|| unavailable(format!("this NVRTC is too new for sm_{arch}")))?;
    let is_native = newest == arch;
    let target = format!("-arch={}_{newest}", if is_native { "sm" } else { "compute" });
    let flags = flags(options).chain([target]).map(c_string).collect::<Result<Vec<_>>>()?;

    let program = Program::new(&c_string(text)?)?;
    if !program.compile(&expressions, &flags)? {
        let message = format!("NVRTC does not accept this file:\n{}", program.log()?.trim_end());
        let help = "CUDA's own headers are looked for under $CUDA_PATH, $CUDA_HOME, \
                    $CONDA_PREFIX and /usr/local/cuda";
        let error = Diagnostic::error(Span::default(), message);
        let error = if include_folders().is_empty() { error.with_help(help) } else { error };
        return Err(lowered.failure(error).into());
    }
    let symbols = expressions.iter().map(|name| program.symbol(name)).collect::<Result<_>>()?;
    let bytes = match is_native {
        true => program.output(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN)?,
        false => program.output(sys::nvrtcGetPTXSize, sys::nvrtcGetPTX)?,
    };
    Ok(Image { bytes, lowered, symbols })
}

/// An overloaded kernel has its parameters in its name, and only a cast picks it out.
fn address_of(kernel: &str) -> String {
    let name = without_parameters(kernel);
    match &kernel[name.len()..] {
        "" => format!("&{name}"),
        parameters => format!("static_cast<void (*){parameters}>(&{name})"),
    }
}

fn flags(options: &Options) -> impl Iterator<Item = String> {
    // The stand-ins for the standard headers are C++17. A lambda or a `constexpr` function has no
    // `__device__` of its own.
    let standard = if (20..98).contains(&options.source.std) { 20 } else { 17 };
    let fixed = ["--device-as-default-execution-space", "--device-int128", "-w"];
    (fixed.into_iter().map(String::from))
        .chain([format!("-std=c++{standard}")])
        .chain(options.source.fast_math.then(|| "--use_fast_math".into()))
        .chain([format!("--fmad={}", options.fmad)])
        .chain(include_folders().into_iter().map(|folder| format!("-I{}", folder.display())))
}

/// Where the first toolkit that is found keeps its headers.
fn include_folders() -> Vec<PathBuf> {
    let named = ["CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"].into_iter().filter_map(env::var_os);
    let roots = named.map(PathBuf::from).chain(["/usr/local/cuda".into()]);
    let under = |root: PathBuf| {
        let targets = fs::read_dir(root.join("targets")).into_iter().flatten().flatten();
        [root].into_iter().chain(targets.map(|target| target.path()))
    };
    let has_headers = |folder: &PathBuf| folder.join("cuda_fp16.h").is_file();
    let found = roots.flat_map(under).map(|root| root.join("include")).find(has_headers);
    // From CUDA 13, the C++ library has a folder of its own.
    found.into_iter().flat_map(|folder| [folder.join("cccl"), folder]).collect()
}

fn c_string(text: String) -> Result<CString> {
    CString::new(text).map_err(|_| Error::device("NVRTC cannot take a zero byte in source"))
}

fn failed(error: NvrtcError) -> Error {
    Error::device(format_args!("NVRTC gave {:?}", error.0))
}

fn supported_archs() -> Result<Vec<u32>> {
    let mut count: c_int = 0;
    // SAFETY: it writes one number.
    unsafe { sys::nvrtcGetNumSupportedArchs(&mut count) }.result().map_err(failed)?;
    let mut archs = vec![0u32; count as usize];
    // SAFETY: it writes that many numbers, none of them negative.
    unsafe { sys::nvrtcGetSupportedArchs(archs.as_mut_ptr().cast()) }.result().map_err(failed)?;
    Ok(archs)
}

/// A handle that is valid until this is dropped.
struct Program(sys::nvrtcProgram);

type Getter<T> = unsafe fn(sys::nvrtcProgram, *mut T) -> sys::nvrtcResult;

impl Program {
    fn new(text: &CStr) -> Result<Self> {
        result::create_program(text, None).map(Self).map_err(failed)
    }

    /// Tells whether the source is valid.
    fn compile(&self, expressions: &[CString], flags: &[CString]) -> Result<bool> {
        for expression in expressions {
            // SAFETY: the handle is valid, and NVRTC copies the string.
            let added = unsafe { sys::nvrtcAddNameExpression(self.0, expression.as_ptr()) };
            added.result().map_err(failed)?;
        }
        let flags: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();
        // SAFETY: the handle is valid, and the flags outlive the call.
        match unsafe { sys::nvrtcCompileProgram(self.0, flags.len() as c_int, flags.as_ptr()) } {
            sys::nvrtcResult::NVRTC_ERROR_COMPILATION => Ok(false),
            other => other.result().map(|()| true).map_err(failed),
        }
    }

    fn symbol(&self, expression: &CStr) -> Result<CString> {
        let mut symbol = ptr::null();
        // SAFETY: the handle is valid, and on success it holds the string that `symbol` points to.
        unsafe {
            sys::nvrtcGetLoweredName(self.0, expression.as_ptr(), &mut symbol)
                .result()
                .map_err(failed)?;
            Ok(CStr::from_ptr(symbol).into())
        }
    }

    fn log(&self) -> Result<String> {
        let bytes = self.output(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog)?;
        Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').into())
    }

    /// Calls one of NVRTC's pairs of functions for a size and for that many bytes.
    fn output(&self, size: Getter<usize>, contents: Getter<c_char>) -> Result<Vec<u8>> {
        let mut len = 0;
        // SAFETY: the handle is valid, and `bytes` has the size that NVRTC asked for.
        unsafe {
            size(self.0, &mut len).result().map_err(failed)?;
            let mut bytes = vec![0u8; len];
            contents(self.0, bytes.as_mut_ptr().cast()).result().map_err(failed)?;
            Ok(bytes)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the handle is valid, and is not used again.
        let _ = unsafe { sys::nvrtcDestroyProgram(&mut self.0) };
    }
}
