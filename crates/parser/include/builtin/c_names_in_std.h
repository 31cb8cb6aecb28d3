// The C library's names as <cstddef>, <cstdio>, <cstdlib> and <cstring> have them.
#pragma once

namespace std {

using ::size_t; using ::ptrdiff_t; using ::clock_t;
using ::abs; using ::labs; using ::llabs;
using ::printf; using ::memcpy; using ::memset; using ::malloc; using ::free; using ::clock;

typedef decltype(nullptr) nullptr_t;

}  // namespace std
