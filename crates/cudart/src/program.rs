//! Loading a built program into this process, and running it.

use std::collections::HashMap;
use std::ffi::{CStr, CString, OsString, c_char, c_int};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io, iter, process, ptr, slice};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

use crate::symbols::{Symbol, SymbolKind};
use crate::{LIBRARIES, Settings, c, checking, printing};

/// The symbol by which a program describes itself.
pub const TABLES: &str = "__cuda2wasm_tables";
/// The first word there. It changes whenever a program that was built earlier would not work.
pub const PROTOCOL: usize = 2;

static LOADED: OnceLock<(Settings, Vec<Symbol>)> = OnceLock::new();

/// `main`, or a constructor, whose result means nothing.
type Entry = unsafe extern "C" fn(c_int, *mut *mut c_char, *mut *mut c_char) -> c_int;

/// Calls an [`Entry`], and keeps its exceptions from Rust.
type Caller = unsafe extern "C" fn(Entry, c_int, *mut *mut c_char, *mut *mut c_char) -> c_int;

/// Those of a program, or of one of its shared libraries.
#[repr(C)]
struct Tables {
    protocol: usize,
    /// The program's come first, and then each library's before those that it needs.
    next: Option<&'static Tables>,
    /// Where the address of each function goes.
    slots: *mut usize,
    /// The functions that it may call, parted by spaces.
    names: *const c_char,
    /// A library has neither of these.
    main: Option<Entry>,
    call: Option<Caller>,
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

impl Tables {
    fn with_libraries(&'static self) -> impl Iterator<Item = &'static Self> {
        iter::successors(Some(self), |tables| tables.next)
    }

    /// Fills its slots, unless it names a function that is not among `addresses`.
    fn bind(&self, addresses: &HashMap<&str, usize>) -> Option<()> {
        // SAFETY: `cc` wrote the names, and a slot for each.
        unsafe {
            let names = CStr::from_ptr(self.names).to_string_lossy();
            for (index, name) in names.split(' ').enumerate() {
                self.slots.add(index).write(*addresses.get(name)?);
            }
        }
        Some(())
    }
}

impl Row {
    fn symbol(&self) -> Symbol {
        // SAFETY: `cc` wrote these texts and bytes, which stay mapped.
        unsafe {
            Symbol {
                kind: self.kind,
                address: self.address,
                name: CStr::from_ptr(self.name).to_string_lossy().into(),
                unit: CStr::from_ptr(self.image.unit).to_bytes(),
                wasm: slice::from_raw_parts(self.image.wasm, self.image.wasm_size),
            }
        }
    }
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
pub struct Program {
    tables: &'static Tables,
    main: Entry,
    call: Caller,
}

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
        let tables = unsafe {
            let library = Library::open(Some(Path::new(".").join(path)), RTLD_NOW | RTLD_GLOBAL)?;
            let tables = *library.get::<*const Tables>(TABLES)?;
            library.into_raw();
            if (*tables).protocol != PROTOCOL {
                return Err(other_version());
            }
            &*tables
        };
        let (main, call) = tables.main.zip(tables.call).ok_or_else(other_version)?;
        tables.with_libraries().try_for_each(|it| it.bind(&addresses)).ok_or_else(other_version)?;
        let rows = tables.with_libraries().flat_map(|tables| tables.rows.entries());
        let symbols = rows.map(Row::symbol).collect();
        if let Some(observer) = settings.observer {
            checking::start(observer, fs::File::open(path)?, main as usize);
        }
        LOADED.set((settings, symbols)).map_err(|_| LoadError::Second)?;
        Ok(Self { tables, main, call })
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
        let parts: Vec<_> = self.tables.with_libraries().collect();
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
            for &constructor in parts.iter().rev().flat_map(|part| part.constructors.entries()) {
                (self.call)(constructor, count, pointers.as_mut_ptr(), environ);
            }
            process::exit((self.call)(self.main, count, pointers.as_mut_ptr(), environ))
        }
    }
}

pub(crate) fn settings() -> Settings {
    LOADED.get().map(|(settings, _)| settings.clone()).unwrap_or_default()
}

pub(crate) fn symbols() -> &'static [Symbol] {
    LOADED.get().map_or(&[], |(_, symbols)| symbols)
}
