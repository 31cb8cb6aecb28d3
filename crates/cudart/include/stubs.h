// What `cuda2wasm cc` makes of the device code and the launches in a .cu file.

// Only so that a `__host__ __device__` function which names them compiles.
static const uint3 threadIdx = {}, blockIdx = {};
static const dim3 blockDim, gridDim;
static const int warpSize = 32;

namespace __cuda2wasm {

// What stood between `<<<` and `>>>`. It lasts to the end of the launch's statement.
struct __launch : __cuda2wasm_configuration {
    static __launch*& __innermost() {
        static thread_local __launch* __pointer;
        return __pointer;
    }

    __launch(dim3 __grid, dim3 __block, size_t __shared = 0, cudaStream_t __on = 0)
        : __cuda2wasm_configuration{__grid, __block, __shared, __on}, __outer(__innermost()) {
        __innermost() = this;
    }
    ~__launch() { __innermost() = __outer; }

    __launch* __outer;
};

struct __unnamed {};

template <class _Tp> __cuda2wasm_argument __argument(const _Tp& __value) {
    return {__CUDA2WASM_ADDRESS(__value), sizeof(_Tp)};
}
inline __cuda2wasm_argument __argument(const __unnamed&) { return {}; }

// A kernel's body. The runtime knows the kernel by where this returns to.
template <class... _Types> __attribute__((__noinline__)) void __stub(const _Types&... __values) {
    __cuda2wasm_argument __list[] = {__cuda2wasm::__argument(__values)..., {}};
    __cuda2wasm_launch(__builtin_return_address(0), __launch::__innermost(), __list,
                       sizeof...(_Types));
}

template <class _Tp> _Tp& __managed(_Tp& __stand_in) {
    return *(_Tp*)__cuda2wasm_managed(__CUDA2WASM_ADDRESS(__stand_in));
}

}  // namespace __cuda2wasm
