/* The runtime calls a program's constructors itself. Under `dlopen` they would hold the loader's
   lock, which the threads that compile and run kernels need. */
SECTIONS {
  .cuda2wasm : ALIGN(8) {
    HIDDEN(__cuda2wasm_constructors = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array))
    HIDDEN(__cuda2wasm_constructors_end = .);
  }
  .cuda2wasm.symbols : ALIGN(8) {
    HIDDEN(__cuda2wasm_symbols = .);
    KEEP(*(.cuda2wasm.symbols))
    HIDDEN(__cuda2wasm_symbols_end = .);
  }
} INSERT BEFORE .data;
