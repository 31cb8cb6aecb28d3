//! Writes the JavaScript bindings of the compiler.
