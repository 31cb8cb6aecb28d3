//! Loading a built program into this process, and running it.

use std::collections::HashMap;
use std::ffi::{CStr, CString, OsString, c_char, c_int};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io, process, ptr, slice};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

use crate::symbols::{Symbol, SymbolKind};
use crate::{LIBRARIES, Settings, c, checking, printing};

/// The symbol by which a program describes itself.
pub const TABLES: &str = "__cuda2wasm_tables";
/// The first word there. It changes whenever a program that was built earlier would not work.
pub const PROTOCOL: usize = 1;

static LOADED: OnceLock<(Settings, Vec<Symbol>)> = OnceLock::new();

/// `main`, or a constructor, whose result means nothing.
type Entry = unsafe extern "C" fn(c_int, *mut *mut c_char, *mut *mut c_char) -> c_int;

#[repr(C)]
struct Tables {
    protocol: usize,
    main: Entry,
    /// The functions that it may call, parted by spaces.
    names: *const c_char,
    /// Where the address of each goes.
    slots: *mut usize,
    rows: Table<Row>,
    constructors: Table<Entry>,
}

#[repr(C)]
struct Table<T> {
    start: *const T,
    end: *const T,
}

#[repr(C)]
struct Row {
    kind: SymbolKind,
    address: usize,
    name: *const c_char,
    image: &'static Image,
}

#[repr(C)]
struct Image {
    unit: *const c_char,
    wasm: *const u8,
    wasm_size: usize,
}

impl<T> Table<T> {
    fn entries(&self) -> &[T] {
        // SAFETY: the linker put entries from the one address to the other, and they stay mapped.
        unsafe { slice::from_raw_parts(self.start, self.end.offset_from_unsigned(self.start)) }
    }
}

/// Why a program cannot be started.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The system's loader refused it, or it is some other shared object.
    #[error("cannot load the program")]
    Loader(#[from] libloading::Error),
    /// Its file cannot be opened.
    #[error("cannot read the program")]
    Read(#[from] io::Error),
    /// It needs what this version lacks.
    #[error("{} is for another version of cuda2wasm: build it again", .0.display())]
    Version(PathBuf),
    /// This process has a program already.
    #[error("a process can load only one program")]
    Second,
}

/// A program that is ready to run.
pub struct Program(&'static Tables);

impl Program {
    /// Loads what `cuda2wasm cc` built, after which its file may be removed.
    ///
    /// # Safety
    /// The program's code will run in this process, and can do anything.
    pub unsafe fn load(path: &Path, settings: Settings) -> Result<Self, LoadError> {
        let calls = LIBRARIES.iter().flat_map(c::Library::calls);
        let addresses: HashMap<_, _> = calls.map(|call| (call.name, call.address)).collect();
        let other_version = || LoadError::Version(path.into());
        // SAFETY: by the contract, its tables are as described above. It is never unloaded.
        let (tables, symbols) = unsafe {
            let library = Library::open(Some(Path::new(".").join(path)), RTLD_NOW | RTLD_GLOBAL)?;
            let tables = *library.get::<*const Tables>(TABLES)?;
            library.into_raw();
            if (*tables).protocol != PROTOCOL {
                return Err(other_version());
            }
            let tables = &*tables;
            for (index, name) in
                CStr::from_ptr(tables.names).to_string_lossy().split(' ').enumerate()
            {
                tables.slots.add(index).write(*addresses.get(name).ok_or_else(other_version)?);
            }
            let symbols = tables.rows.entries().iter().map(|row| Symbol {
                kind: row.kind,
                address: row.address,
                name: CStr::from_ptr(row.name).to_string_lossy().into(),
                unit: CStr::from_ptr(row.image.unit).to_bytes(),
                wasm: slice::from_raw_parts(row.image.wasm, row.image.wasm_size),
            });
            (tables, symbols.collect())
        };
        if let Some(observer) = settings.observer {
            checking::start(observer, fs::File::open(path)?, tables.main as usize);
        }
        LOADED.set((settings, symbols)).map_err(|_| LoadError::Second)?;
        Ok(Self(tables))
    }

    /// Runs its constructors and `main`, whose first argument is its name, and then exits.
    pub fn run(self, arguments: impl IntoIterator<Item = OsString>) -> ! {
        unsafe extern "C" {
            static environ: *mut *mut c_char;
            static mut program_invocation_name: *mut c_char;
            static mut program_invocation_short_name: *mut c_char;
        }
        let texts = arguments.into_iter().map(|text| CString::new(text.into_vec()));
        let mut pointers: Vec<_> = texts.map(|text| text.unwrap_or_default().into_raw()).collect();
        let count = pointers.len() as c_int;
        pointers.push(ptr::null_mut());
        // SAFETY: these are the arguments that C promises, and `load`'s caller trusts the program.
        unsafe {
            // Rust ignores this signal, and a C program expects it to be fatal.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            // `assert` and `error` start their messages with these.
            if let [name, _, ..] = pointers[..] {
                let slash = libc::strrchr(name, b'/'.into());
                program_invocation_name = name;
                program_invocation_short_name = if slash.is_null() { name } else { slash.add(1) };
            }
            libc::atexit(printing::release);
            for constructor in self.0.constructors.entries() {
                constructor(count, pointers.as_mut_ptr(), environ);
            }
            process::exit((self.0.main)(count, pointers.as_mut_ptr(), environ))
        }
    }
}

pub(crate) fn settings() -> Settings {
    LOADED.get().map(|(settings, _)| settings.clone()).unwrap_or_default()
}

pub(crate) fn symbols() -> &'static [Symbol] {
    LOADED.get().map_or(&[], |(_, symbols)| symbols)
}
