// What runs when a shared library is loaded. It adds the library's tables to the program's list, for
// the runtime to find before it starts the program.

#include <stdio.h>
#include <unistd.h>

// The start of what `cudart` reads.
struct tables {
    size_t protocol;
    struct tables* next;
    void** slots;
};

extern struct tables __cuda2wasm_tables __attribute__((weak));

#pragma GCC visibility push(hidden)

extern struct tables __cuda2wasm_library;

void __cuda2wasm_enrol(void) {
    struct tables* program = &__cuda2wasm_tables;
    if (!program || program->protocol != __cuda2wasm_library.protocol || program->slots[0]) {
        fputs("a shared library from `cuda2wasm cc` works only in a program that the same "
              "`cuda2wasm cc` has linked with it\n", stderr);
        _exit(127);
    }
    __cuda2wasm_library.next = program->next;
    program->next = &__cuda2wasm_library;
}
