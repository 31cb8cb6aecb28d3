// The inside of <complex>, for `std` and for `cuda::std`, which each say how it is aligned.
// It is for finite numbers: it has none of C's rules for infinite parts.

template <class T> struct alignas(__ComplexAlignment<T>::value) complex {
    typedef T value_type;
    T __re, __im;

    __device__ constexpr complex(const T& re = T(), const T& im = T()) : __re(re), __im(im) {}
    template <class U>
    __device__ constexpr complex(const complex<U>& z) : __re(z.real()), __im(z.imag()) {}

    __device__ constexpr T real() const { return __re; }
    __device__ constexpr T imag() const { return __im; }
    __device__ constexpr void real(T re) { __re = re; }
    __device__ constexpr void imag(T im) { __im = im; }

#define __LIB_COMPLEX_ASSIGNMENT(op)                                              \
    template <class U> __device__ constexpr complex& operator op##=(const U& z) { \
        return *this = *this op __as_own(z);                                      \
    }
    __LIB_COMPLEX_ASSIGNMENT(+) __LIB_COMPLEX_ASSIGNMENT(-)
    __LIB_COMPLEX_ASSIGNMENT(*) __LIB_COMPLEX_ASSIGNMENT(/)

    __device__ static constexpr T __as_own(const T& x) { return x; }
    template <class U> __device__ static constexpr complex __as_own(const complex<U>& z) {
        return z;
    }
};

#define __LIB_OF_COMPLEX(Result, name, ...)                                    \
    template <class T> __device__ constexpr Result name(const complex<T>& z) { \
        T a = z.real(), b = z.imag();                                          \
        return __VA_ARGS__;                                                    \
    }

// Defines an operator of two complex numbers, a + bi and c + di, and with a real one on each side.
#define __LIB_COMPLEX_OPERATOR(Result, op, both, real_right, real_left)                           \
    template <class T>                                                                            \
    __device__ constexpr Result operator op(const complex<T>& z, const complex<T>& w) {           \
        T a = z.real(), b = z.imag(), c = w.real(), d = w.imag();                                 \
        return Result both;                                                                       \
    }                                                                                             \
    template <class T> __device__ constexpr Result operator op(const complex<T>& z, const T& c) { \
        T a = z.real(), b = z.imag();                                                             \
        return Result real_right;                                                                 \
    }                                                                                             \
    template <class T> __device__ constexpr Result operator op(const T& a, const complex<T>& w) { \
        T c = w.real(), d = w.imag();                                                             \
        return Result real_left;                                                                  \
    }

// Smith's method, which does not square the divisor.
template <class T> __device__ constexpr complex<T> __quotient(T a, T b, T c, T d) {
    if ((c < 0 ? -c : c) < (d < 0 ? -d : d)) {
        T turned[4] = {b, -a, d, -c};
        a = turned[0], b = turned[1], c = turned[2], d = turned[3];
    }
    T ratio = d / c, below = c + d * ratio;
    return {(a + b * ratio) / below, (b - a * ratio) / below};
}

__LIB_COMPLEX_OPERATOR(complex<T>, +, (a + c, b + d), (a + c, b), (a + c, d))
__LIB_COMPLEX_OPERATOR(complex<T>, -, (a - c, b - d), (a - c, b), (a - c, -d))
__LIB_COMPLEX_OPERATOR(complex<T>, *, (a * c - b * d, a* d + b * c), (a * c, b* c), (a * c, a* d))
__LIB_COMPLEX_OPERATOR(complex<T>, /, (__quotient(a, b, c, d)), (a / c, b / c),
                       (__quotient(a, T(), c, d)))
__LIB_COMPLEX_OPERATOR(bool, ==, (a == c && b == d), (a == c && b == 0), (a == c && d == 0))
__LIB_COMPLEX_OPERATOR(bool, !=, (a != c || b != d), (a != c || b != 0), (a != c || d != 0))

template <class T> __device__ complex<T> polar(const T& length, const T& angle = T()) {
    return {length * cos(angle), length * sin(angle)};
}

__LIB_OF_COMPLEX(complex<T>, operator+, {a, b})
__LIB_OF_COMPLEX(complex<T>, operator-, {-a, -b})
__LIB_OF_COMPLEX(complex<T>, conj, {a, -b})
__LIB_OF_COMPLEX(T, real, (void)b, a)
__LIB_OF_COMPLEX(T, imag, (void)a, b)
__LIB_OF_COMPLEX(T, norm, a * a + b * b)
__LIB_OF_COMPLEX(T, abs, hypot(a, b))
__LIB_OF_COMPLEX(T, arg, atan2(b, a))
__LIB_OF_COMPLEX(complex<T>, exp, std::polar(exp(a), b))
__LIB_OF_COMPLEX(complex<T>, log, {log(hypot(a, b)), atan2(b, a)})
__LIB_OF_COMPLEX(complex<T>, log10, std::log(complex<T>(a, b)) * T(M_LOG10E))
__LIB_OF_COMPLEX(complex<T>, sin, {sin(a) * cosh(b), cos(a) * sinh(b)})
__LIB_OF_COMPLEX(complex<T>, cos, {cos(a) * cosh(b), -sin(a) * sinh(b)})
__LIB_OF_COMPLEX(complex<T>, sinh, {sinh(a) * cos(b), cosh(a) * sin(b)})
__LIB_OF_COMPLEX(complex<T>, cosh, {cosh(a) * cos(b), sinh(a) * sin(b)})
__LIB_OF_COMPLEX(complex<T>, tan, __quotient(tan(a), tanh(b), T(1), -tan(a) * tanh(b)))
__LIB_OF_COMPLEX(complex<T>, tanh, __quotient(tanh(a), tan(b), T(1), tanh(a) * tan(b)))

template <class T> __device__ complex<T> sqrt(const complex<T>& z) {
    T large = sqrt((std::abs(z) + fabs(z.real())) / 2);
    T small = large == 0 ? T() : fabs(z.imag()) / (2 * large);
    if (z.real() < 0) return {small, copysign(large, z.imag())};
    return {large, copysign(small, z.imag())};
}

template <class T> __device__ complex<T> pow(const complex<T>& z, const complex<T>& w) {
    return z == T() ? complex<T>(w == T()) : std::exp(w * std::log(z));
}
template <class T, class U, class = enable_if_t<is_arithmetic_v<U>>>
__device__ complex<T> pow(const complex<T>& z, U x) {
    return std::pow(z, complex<T>(x));
}
template <class T> __device__ complex<T> pow(const T& x, const complex<T>& w) {
    return std::pow(complex<T>(x), w);
}
