// Most compilers make objects for an executable unless told otherwise. Those reach the C library's
// variables as if they were their own, which a shared object cannot arrange. So it gets copies.

#define _GNU_SOURCE
#include <dlfcn.h>

#pragma GCC visibility push(hidden)

void *stdin, *stdout, *stderr, *environ, *optarg;
int optind = 1, opterr = 1, optopt;

#define ORIGINAL(name) (*(__typeof__(name)*)dlsym(RTLD_DEFAULT, #name))

__attribute__((constructor(0))) static void copy(void) {
    stdin = ORIGINAL(stdin), stdout = ORIGINAL(stdout), stderr = ORIGINAL(stderr);
    environ = ORIGINAL(environ);
}

#define GETOPT(name, parameters, arguments)                                              \
    int name parameters {                                                                \
        ORIGINAL(optind) = optind, ORIGINAL(opterr) = opterr;                            \
        int option = ORIGINAL(name) arguments;                                           \
        optarg = ORIGINAL(optarg), optind = ORIGINAL(optind), optopt = ORIGINAL(optopt); \
        return option;                                                                   \
    }

GETOPT(getopt, (int n, void* words, void* letters), (n, words, letters))
GETOPT(__posix_getopt, (int n, void* words, void* letters), (n, words, letters))
GETOPT(getopt_long, (int n, void* w, void* l, void* names, void* at), (n, w, l, names, at))
GETOPT(getopt_long_only, (int n, void* w, void* l, void* names, void* at), (n, w, l, names, at))
