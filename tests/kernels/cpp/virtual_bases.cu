// A virtual base is made once, by the most derived class, and is found from each class that shares it.
// launch: --grid 1 --block 1 out=zeros:27 one=1
// expect: out=[100, 101, 107, 105, 112, 112, 56, 32, 16, 112, -106, -1, -1, -1, 1, 4, 32, 0, 8, 48,
//   16, 32, 0, 0, 6, 9, 16]
// path: scalar
struct Log {
    int* next;
    __device__ void add(int value) { *next++ = value; }
};

struct Account {
    Log& log;
    int balance;
    __device__ Account(Log& log, int balance) : log(log), balance(balance) { log.add(balance); }
    __device__ virtual ~Account() { log.add(-1); }
    __device__ virtual int fee() const { return 1; }
};

struct Saving : virtual Account {
    char rate = 3;
    __device__ Saving(Log& log) : Account(log, 10) { log.add(balance + fee()); }
    __device__ ~Saving() { log.add(-balance - fee()); }
};

struct Checking : virtual Account {
    double limit;
    __device__ Checking(Log& log, double limit) : Account(log, 20), limit(limit) { log.add(fee()); }
    __device__ Checking(Log& log) : Checking(log, 7) {}
    __device__ int fee() const override { return limit + balance; }
};

struct Both : Saving, Checking {
    __device__ Both(Log& log, int start) : Account(log, start), Saving(log), Checking(log) {}
};

// A base with no data shares its address with the first class that extends it.
struct Shape { __device__ virtual int sides() { return 0; } };
struct Filled : virtual Shape { int colour = 5; };
struct Square : virtual Shape {
    int count = 4;
    __device__ int sides() override { return count; }
};
struct Tile : Filled, Square {};
struct Nested : virtual Square, virtual Filled { char mark; };

struct Plain { int value = 6; };
struct Shares : virtual Plain { int own; };
struct Zeroed : Shares { __device__ Zeroed() : Shares() {} };

template <class Part, class Whole> __device__ int place(Whole& whole) {
    return (char*)static_cast<Part*>(&whole) - (char*)&whole;
}

__global__ void share(int* out, int one) {
    Log log = {out};
    {
        Both both(log, 100 * one);
        Saving& saving = both;
        Checking* checking = &both;
        saving.balance += 5;
        log.add(checking->balance), log.add(saving.fee()), log.add(both.fee());
        log.add(sizeof(Both)), log.add(place<Account>(both)), log.add(place<Account>(*checking));
        Both copy = both;
        both.balance = 0;
        log.add(copy.fee());
    }
    Checking* none = one == 1 ? nullptr : (Checking*)out;
    log.add((Account*)none == nullptr);

    Tile tile;
    Filled& filled = tile;
    log.add(filled.sides()), log.add(sizeof(Tile)), log.add(place<Shape>(tile));
    Nested nested;
    nested.count = 8;
    log.add(static_cast<Filled&>(nested).sides()), log.add(sizeof(Nested));
    log.add(place<Square>(nested)), log.add(place<Filled>(nested)), log.add(place<Shape>(nested));

    Zeroed zeroed, assigned;
    log.add(zeroed.own), log.add(zeroed.value);
    zeroed.value = 9;
    assigned = zeroed;
    log.add(assigned.value), log.add(sizeof(Zeroed));
}
