// Plain and scoped enums, with explicit values and underlying types.
// launch: --grid 1 --block 1 out=zeros:6
// expect: out=[6, -1, 12, 1, 200, 1]
enum Colour { Red, Green = 5, Blue, Invalid = -1 };
enum { Rows = 3, Cells = Rows * 4 };
enum class Level : unsigned char { Low, High = 200 };

__global__ void values(int* out) {
    Colour colour = Blue;
    int cells[Cells];
    Level level = Level::High;
    out[0] = colour, out[1] = Colour::Invalid, out[2] = sizeof cells / sizeof(int);
    out[3] = sizeof(Level), out[4] = static_cast<int>(level), out[5] = level > Level::Low;
}
