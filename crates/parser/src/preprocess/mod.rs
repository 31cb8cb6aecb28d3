//! The preprocessor: files to tokens.
