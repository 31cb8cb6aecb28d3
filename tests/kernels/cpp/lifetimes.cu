// Objects are made, copied, moved and destroyed in C++'s order, on every way out of a scope.
// launch: --grid 1 --block 1 out=zeros:58
// expect: out=[1, 101, 201, 2, 3, -3, 1002, -2, -201, -101, -1, 10, -10, 11, -11, 20, 21, 22, 120,
//   121, 122, 1020, 1021, 1022, -122, -121, -120, -22, -21, -20, 20, 21, 22, 1020, 1021, 1022, -22,
//   -21, -20, 30, -30, 30, 31, -31, -30, 4, -4, 7, 9, -9, -7, 52, 40, -40, 41, 42, -42, -41]
struct Noisy {
    int*& log;
    int id;
    __device__ Noisy(int*& log, int id) : log(log), id(id) { *log++ = id; }
    __device__ Noisy(const Noisy& other) : log(other.log), id(other.id + 100) { *log++ = id; }
    __device__ Noisy(Noisy&& other) : log(other.log), id(other.id + 200) { *log++ = id; }
    __device__ Noisy& operator=(const Noisy& other) { *log++ = 1000 + other.id; return *this; }
    __device__ ~Noisy() { *log++ = -id; }
    __device__ explicit operator bool() const { return id % 2; }
};
struct Holder : Noisy {
    Noisy pair[2];
    __device__ Holder(int*& log) : Noisy(log, 20), pair{{log, 21}, {log, 22}} {}
};
struct Derived : Holder {
    using Holder::Holder;
    __device__ void operator=(const Derived& other) { Holder::operator=(other); }
};
__device__ Noisy make(int*& log, int id) { return Noisy(log, id); }
__device__ int early(int*& log, bool leave) {
    Noisy first(log, 30);
    if (leave) return first.id;
    Noisy second(log, 31);
    return second.id;
}

__global__ void lifetimes(int* out) {
    {
        Noisy a = make(out, 1), b = a, c = static_cast<Noisy&&>(a);
        const Noisy& kept = make(out, 2);
        make(out, 3);
        b = kept;
    }
    for (int i = 0; i < 3; i++) {
        Noisy step(out, 10 + i);
        if (i == 0) continue;
        if (i == 1) break;
    }
    {
        Holder one(out), two = one;
        two = one;
    }
    {
        Derived derived(out);
        derived = derived;
    }
    early(out, true), early(out, false);
    bool odd = make(out, 4) && make(out, 5), other = make(out, 7) && make(out, 9);
    *out++ = 50 + odd + 2 * other;
    {
        Noisy skipped(out, 40);
        goto end;
    }
end:
    switch (Noisy chosen(out, 41); chosen.id) {
    case 41: { Noisy inner(out, 42); break; }
    }
}
