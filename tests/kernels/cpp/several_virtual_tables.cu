// A class with two bases that have virtual functions, and results that are covariant.
// launch: --grid 1 --block 1 out=zeros:9
// expect: out=[3240, 23, 2, 3, -10, 14, 2, 10, 23]
// path: scalar
struct Named {
    long id = 5;
    __device__ virtual int name() { return id; }
};
struct Box { int sides[3]; };
struct Shape {
    int scale = 2;
    __device__ virtual Shape* self() { return this; }
    __device__ virtual int area() const = 0;
    __device__ virtual Box grown(Box box, int& calls) { return box; }
};
struct Square : Named, Shape {
    int side = 3;
    __device__ Square* self() override { return this; }
    __device__ int area() const override { return id + scale * side * side; }
};
struct Tile : Square {
    int depth = 10;
    __device__ int name() override { return -depth; }
    __device__ Box grown(Box box, int& calls) override {
        box.sides[2] += depth + calls++;
        return box;
    }
};

__global__ void several_virtual_tables(int* out) {
    Tile tile;
    Shape* shape = &tile;
    Square* square = &tile;
    int calls = 1;
    *out++ = sizeof(Square) * 100 + sizeof(Tile);
    *out++ = shape->area();
    *out++ = shape->self()->scale;
    *out++ = square->self()->side;
    *out++ = square->name();
    *out++ = shape->grown({{1, 2, 3}}, calls).sides[2];
    *out++ = calls;
    *out++ = static_cast<Tile*>(shape)->depth;
    int (Square::*measure)() const = &Shape::area;
    *out++ = (square->*measure)();
}
