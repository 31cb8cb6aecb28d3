// Which overload wins, by each of the rules that rank conversions.
// launch: --grid 1 --block 1 out=zeros:41
// expect: out=[1, 3, 1, 1, 2, 4, 1, 1, 3, 4, 1, 2, 3, 1, 2, 4, 1, 2, 3, 1, 2, 3, 3, 1, 3, 2, 1, 2,
//   2, 1, 2, 2, 3, 4, 6, 5, 3, 1, 2, 3, 12]
struct A {};
struct B : A {};
struct C : B {};
enum Small : unsigned char { small };
enum Plain { plain };
struct FromInt { __device__ FromInt(int) {} };
struct ToNumber {
    __device__ operator int() const { return 1; }
    __device__ operator double() const { return 2; }
};
struct Bits { unsigned few : 3; };

#define CHOICE(name, value, ...) __device__ int name(__VA_ARGS__) { return value; }
CHOICE(number, 1, int) CHOICE(number, 2, unsigned) CHOICE(number, 3, double) CHOICE(number, 4, long)
CHOICE(narrow, 1, unsigned char) CHOICE(narrow, 2, int)
CHOICE(pointer, 1, void*) CHOICE(pointer, 2, A*) CHOICE(pointer, 3, B*) CHOICE(pointer, 4, bool)
CHOICE(qualified, 1, int*) CHOICE(qualified, 2, const int*) CHOICE(qualified, 3, const volatile int*)
CHOICE(reference, 1, int&) CHOICE(reference, 2, const int&) CHOICE(reference, 3, int&&)
CHOICE(object, 1, const A&) CHOICE(object, 2, const B&)
CHOICE(last, 1, FromInt) CHOICE(last, 2, ...)
CHOICE(user, 1, FromInt) CHOICE(user, 2, long)
CHOICE(generic, 1, int)
template <class T> CHOICE(generic, 2, T)
template <class T> CHOICE(generic, 3, T*)
template <class T> CHOICE(generic, 4, const T*)
template <class T, class... Rest> CHOICE(generic, 5, T, Rest...)
template <class T> CHOICE(generic, 6, T, T)
template <int N> CHOICE(array, N, const int (&)[N])

struct Methods {
    __device__ int which() & { return 1; }
    __device__ int which() const& { return 2; }
    __device__ int which() && { return 3; }
};

__global__ void rank(int* out) {
    int n = 0, i = 0;
    const int k = 0;
    C c;
    Bits bits = {1};
    Methods m;
    const Methods fixed = {};
    int choices[] = {
        number('a'), number(1.0f), number(true), number(plain), number(1u + 1), number(1u + 1L),
        number(+bits.few), number(short(1) << 1L), number(i ? 1 : 2.0f), number(&i - &i),
        narrow(small), narrow('a'),
        pointer(&c), pointer(&i), pointer((A*)&c), pointer(1),
        qualified(&i), qualified(&k), qualified((volatile int*)&i),
        reference(i), reference(k), reference(1), reference(i + 0L), reference(++i), reference(i++),
        object(c), last(1), last(&i), user(1),
        generic(1), generic<>(1), generic(1L), generic(&i), generic(&k), generic(1, 2), generic(1, 2L),
        array({1, 2, 3}),
        m.which(), fixed.which(), Methods().which(),
    };
    for (int choice : choices) out[n++] = choice;
    int as_int = ToNumber();
    double as_double = ToNumber();
    out[n++] = as_int * 10 + as_double;
}
