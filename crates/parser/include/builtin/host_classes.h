// The host's commonest classes, with the sizes that libstdc++ gives them, so that a kernel can use
// the other members of a class that has one.
#pragma once

namespace std {

#define __LIB_HOST_CLASS(Head, Name, words)              \
    class Head {                                         \
        unsigned long opaque[words];                     \
                                                         \
    public:                                              \
        template <class... Args> Name(Args&&...);        \
    };

// An allocator or deleter may change the size.
template <class T, class... Policy> class vector;
template <class T, class... Policy> class unique_ptr;

__LIB_HOST_CLASS(string, string, 4)
template <class T> __LIB_HOST_CLASS(vector<T>, vector, 3)
template <> __LIB_HOST_CLASS(vector<bool>, vector, 5)
template <class T> __LIB_HOST_CLASS(unique_ptr<T>, unique_ptr, 1)
template <class T> __LIB_HOST_CLASS(shared_ptr, shared_ptr, 2)

}  // namespace std
