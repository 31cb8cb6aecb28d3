// assert. As in C, each inclusion looks at NDEBUG again.
#undef assert

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __builtin_assert_fail(#__VA_ARGS__))
#endif
