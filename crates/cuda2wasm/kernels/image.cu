// Operators that slide a window over images, which are [batch, channels, height, width].
#include "functions.cuh"
#include "tile.cuh"

// How a window moves along one axis.
struct Slide {
    int input, output;  // The two images' sizes.
    int window, stride, padding;

    // Where the window of an output starts, which may be in the padding.
    __device__ int start(int at) const { return at * stride - padding; }
};

// Calls `visit(pixel, tap)` for what of an output's window is inside the image. Both count by rows.
template <class Visit>
__device__ void for_each_in_window(Slide down, Slide across, int y, int x, Visit visit) {
    int top = down.start(y), left = across.start(x);
    for (int i = max(0, -top); i < min(down.window, down.input - top); i++)
        for (int j = 0; j < across.window; j++)
            if (left + j >= 0 && left + j < across.input)
                visit((top + i) * across.input + left + j, i * across.window + j);
}

// One pixel of COUNT neighbouring output channels, which share each load from the image.
template <int COUNT, class T>
__device__ void convolve(const T* image, const T* filters, const T* bias, T* out, int channels,
                         Slide down, Slide across, int y, int x) {
    int pixels = down.input * across.input, taps = down.window * across.window;
    T sums[COUNT];
    for (int f = 0; f < COUNT; f++) sums[f] = bias[f];
    for (int c = 0; c < channels; c++) {
        for_each_in_window(down, across, y, x, [&](int pixel, int tap) {
            T value = image[c * pixels + pixel];
            for (int f = 0; f < COUNT; f++) sums[f] += value * filters[(f * channels + c) * taps + tap];
        });
    }
    for (int f = 0; f < COUNT; f++) out[f * down.output * across.output] = sums[f];
}

// `weights` is [filters, channels, window height, window width]. The launch is over
// [batch, filters, output pixels].
template <class T, int FILTERS, int PIXELS>
__global__ void conv2d(const T* images, const T* weights, const T* bias, T* out, int channels,
                       int filters, Slide down, Slide across) {
    int pixels = down.output * across.output;
    Corner corner = Corner::of_block<FILTERS, PIXELS>(filters, pixels);
    int pixel = corner.column + threadIdx.x;
    if (pixel >= pixels) return;
    int y = pixel / across.output, x = pixel % across.output;
    const T* image = images + corner.matrix * channels * down.input * across.input;
    int weights_each = channels * down.window * across.window;
    out += corner.matrix * filters * pixels + pixel;

    int f = corner.row;
    if (f + FILTERS <= filters) {
        convolve<FILTERS>(image, weights + f * weights_each, bias + f, out + f * pixels, channels, down, across, y, x);
        return;
    }
    for (; f < filters; f++)
        convolve<1>(image, weights + f * weights_each, bias + f, out + f * pixels, channels, down, across, y, x);
}

// The launch is over [batch * channels, output height, output width].
template <class T, int ROWS, int COLUMNS>
__global__ void max_pool2d(const T* images, T* out, Slide down, Slide across) {
    Corner corner = Corner::of_block<ROWS, COLUMNS>(down.output, across.output);
    int y = corner.row + threadIdx.y, x = corner.column + threadIdx.x;
    if (y >= down.output || x >= across.output) return;
    const T* image = images + corner.matrix * down.input * across.input;
    T most = Max::identity<T>();
    for_each_in_window(down, across, y, x, [&](int pixel, int) { most = Max::apply(most, image[pixel]); });
    out[(corner.matrix * down.output + y) * across.output + x] = most;
}
