//! The compiler, exported to JavaScript.
