// Operators that slide a window over images, which are [batch, channels, height, width].
#include "functions.cuh"
#include "tile.cuh"

// How a window moves along one axis.
struct Slide {
    int input, output;  // The two images' sizes.
    int window, stride, padding;

    // Where the window of an output starts, which may be in the padding.
    __device__ int start(int at) const { return at * stride - padding; }

    // What `deal` makes of the axis: so many hands, of so many pixels.
    __device__ int hands() const { return min(stride, window); }
    __device__ int dealt() const { return output + (window - 1) / stride; }
};

// Pads each image with zeros, and deals its rows and its columns into a hand for each step of the
// stride. Whatever the stride, a tap then reads neighbouring pixels for neighbouring outputs.
// The launch is over `out`, which is [batch * channels * hands down * hands across, rows, columns].
template <class T, int ROWS, int COLUMNS>
__global__ void deal(const T* images, T* out, Slide down, Slide across) {
    Corner corner = Corner::of_block<ROWS, COLUMNS>(down.dealt(), across.dealt());
    int row = corner.row + threadIdx.y, column = corner.column + threadIdx.x;
    if (row >= down.dealt() || column >= across.dealt()) return;
    int line = corner.matrix / across.hands(), image = line / down.hands();
    int y = down.start(row) + line % down.hands(), x = across.start(column) + corner.matrix % across.hands();
    bool is_inside = y >= 0 && y < down.input && x >= 0 && x < across.input;
    out[(corner.matrix * down.dealt() + row) * across.dealt() + column] =
        is_inside ? images[(image * down.input + y) * across.input + x] : 0;
}

// Where a tap of a filter reads a dealt image for the first output.
__device__ inline int offset_of_tap(int tap, Slide down, Slide across) {
    int line = tap / across.window, channel = line / down.window;
    int i = line % down.window, j = tap % across.window;
    int hand = (channel * down.hands() + i % down.stride) * across.hands() + j % across.stride;
    return (hand * down.dealt() + i / down.stride) * across.dealt() + j / across.stride;
}

// `images` have been dealt, and `weights` is [filters, channels, window height, window width]. The
// launch is over [batch, filters, output pixels].
//
// A thread has one pixel of FILTERS outputs, which share each load from the image. TAPS at a time go
// into a table, so that the sums are made in one long loop with no test in it.
template <class T, int FILTERS, int PIXELS, int TAPS>
__global__ void conv2d(const T* images, const T* weights, const T* bias, T* out, int channels,
                       int filters, Slide down, Slide across) {
    static_assert(TAPS <= PIXELS);
    __shared__ T factors[TAPS][FILTERS];
    __shared__ int offsets[TAPS];
    int pixels = down.output * across.output, taps = channels * down.window * across.window;
    Corner corner = Corner::of_block<FILTERS, PIXELS>(filters, pixels);
    int own = threadIdx.x, pixel = corner.column + own;
    images += corner.matrix * channels * down.hands() * across.hands() * down.dealt() * across.dealt();
    T sums[FILTERS] = {};

    for (int first = 0; first < taps; first += TAPS) {
        int count = min(TAPS, taps - first);
        if (own < count) {
            offsets[own] = offset_of_tap(first + own, down, across);
            for (int f = 0; f < FILTERS; f++)
                factors[own][f] = weights[min(corner.row + f, filters - 1) * taps + first + own];
        }
        __syncthreads();
        if (pixel < pixels) {
            const T* window = images + pixel / across.output * across.dealt() + pixel % across.output;
            for (int tap = 0; tap < count; tap++) {
                T value = window[offsets[tap]];
                for (int f = 0; f < FILTERS; f++) sums[f] += value * factors[tap][f];
            }
        }
        __syncthreads();
    }
    for (int f = 0; f < FILTERS; f++) {
        int filter = corner.row + f;
        if (pixel < pixels && filter < filters)
            out[(corner.matrix * filters + filter) * pixels + pixel] = sums[f] + bias[filter];
    }
}

// The launch is over [batch * channels, output height, output width].
//
// A row of threads first finds the greatest pixel in each column of its windows, which those that
// overlap then share.
template <class T, int ROWS, int COLUMNS>
__global__ void max_pool2d(const T* images, T* out, Slide down, Slide across) {
    // With a stride of 2 and a usual window, that takes one round.
    constexpr int SPAN = 2 * COLUMNS + 16;
    __shared__ T greatest[ROWS][SPAN];
    Corner corner = Corner::of_block<ROWS, COLUMNS>(down.output, across.output);
    int y = corner.row + threadIdx.y, x = corner.column + threadIdx.x;
    bool has_output = y < down.output && x < across.output;
    const T* image = images + corner.matrix * down.input * across.input;
    int leftmost = across.start(corner.column);
    int rightmost = across.start(min(corner.column + COLUMNS, across.output) - 1);
    int end = min(rightmost + across.window, across.input);
    T most = Max::identity<T>();

    for (int first = max(leftmost, 0); first < end; first += SPAN) {
        int count = min(SPAN, end - first);
        if (y < down.output) {
            int top = max(down.start(y), 0), bottom = min(down.start(y) + down.window, down.input);
            for (int column = threadIdx.x; column < count; column += COLUMNS) {
                T own = Max::identity<T>();
                for (int i = top; i < bottom; i++) own = Max::apply(own, image[i * across.input + first + column]);
                greatest[threadIdx.y][column] = own;
            }
        }
        __syncthreads();
        if (has_output) {
            for (int j = max(first - rightmost, 0); j < min(across.window, first + count - leftmost); j++) {
                int column = across.start(x) - first + j;
                if (column >= 0 && column < count) most = Max::apply(most, greatest[threadIdx.y][column]);
            }
        }
        __syncthreads();
    }
    if (has_output) out[(corner.matrix * down.output + y) * across.output + x] = most;
}
