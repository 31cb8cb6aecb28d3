// A virtual call reaches the overrider of the object's own class, also in constructors.
// launch: --grid 1 --block 1 out=zeros:8
// expect: out=[9, 11, 1, 29, 11, 1, 4, 5]
// path: scalar
struct Shape {
    int built_as;
    __device__ Shape() : built_as(kind()) {}
    __device__ virtual ~Shape() {}
    __device__ virtual int area() const = 0;
    __device__ virtual int kind() const { return 1; }
};
struct Square : Shape {
    int side;
    __device__ Square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
    __device__ int kind() const override { return 10 + Shape::kind(); }
};
struct Tag { int tag = 5; };
struct Cube final : Tag, Square {
    int* destroyed;
    __device__ Cube(int side, int* destroyed) : Square(side), destroyed(destroyed) {}
    __device__ ~Cube() { *destroyed = tag; }
    __device__ int area() const override { return 6 * Square::area() + tag; }
};

__global__ void shapes(int* out) {
    alignas(Cube) char storage[sizeof(Cube)];
    Square square(3);
    Shape* shapes[] = {&square, new (storage) Cube(2, out + 7)};
    for (const Shape* shape : shapes) {
        *out++ = shape->area();
        *out++ = shape->kind();
        *out++ = shape->built_as;
    }
    Square sliced = *static_cast<Square*>(shapes[1]);
    *out = static_cast<Shape&>(sliced).area();
    shapes[1]->~Shape();
}
