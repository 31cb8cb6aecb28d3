// What runs when a program is executed. A program is a shared object, and this has `cuda2wasm exec`
// take its place and load it.

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

// Where `cuda2wasm` was when it built the program.
extern const char __cuda2wasm_runtime[];

// Calls `main` or a constructor. This file has no unwind tables, so an exception that the program
// does not catch ends here, with C++'s usual message, and never meets the runtime's frames.
int __cuda2wasm_call(int (*entry)(int, char**, char**), int count, char** words, char** variables) {
    volatile int result = entry(count, words, variables);
    return result;
}

// A process starts with the number of its arguments on the stack, and then the arguments.
void __cuda2wasm_hand_over(long* stack) {
    static char self[4096];
    long count = stack[0];
    char **arguments = (char**)(stack + 1), **words = calloc(count + 5, sizeof *words);
    if (words && readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
        words[0] = "cuda2wasm", words[1] = "exec", words[2] = self, words[3] = "--";
        for (long i = 0; i < count; i++) words[4 + i] = arguments[i];
        execv(__cuda2wasm_runtime, words);
        execvp("cuda2wasm", words);
    }
    fprintf(stderr, "%s: this program needs `cuda2wasm`, which is neither at %s nor on PATH\n",
            count > 0 ? arguments[0] : self, __cuda2wasm_runtime);
    _exit(127);
}
