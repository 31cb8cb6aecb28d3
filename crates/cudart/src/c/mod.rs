//! Rust functions and types that also give their own C declarations.

mod call;
mod pointer;
mod types;

pub(crate) use call::{Call, Status, calls};
pub(crate) use pointer::{Address, ConstAddress, In, Out};
pub(crate) use types::{CType, Char, Header, c_alias, c_enum, c_handle, c_struct};

/// A family of calls, and the headers that declare it.
pub(crate) struct Library {
    /// The declarations go to `cuda2wasm/NAME.h`, for the headers below to include.
    pub name: &'static str,
    /// Lists that [`calls!`] made.
    pub calls: &'static [fn() -> Vec<Call>],
    /// Types that no call mentions.
    pub types: &'static [fn(&mut Header)],
    /// Each text, after the names under which a program can include it, parted by spaces.
    pub headers: &'static [(&'static str, &'static str)],
}

impl Library {
    pub fn calls(&self) -> impl Iterator<Item = Call> {
        self.calls.iter().flat_map(|list| list())
    }

    pub fn headers(&self) -> impl Iterator<Item = (String, String)> {
        let mut generated = Header::default();
        self.types.iter().for_each(|declare| declare(&mut generated));
        self.calls().for_each(|call| call.declare(&mut generated));
        let written = self.headers.iter().flat_map(|&(names, text)| {
            names.split_whitespace().map(move |name| (name.into(), text.into()))
        });
        written.chain([(format!("cuda2wasm/{}.h", self.name), generated.finish())])
    }
}
