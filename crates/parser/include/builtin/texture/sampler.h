// From coordinates to texels, and filtering between them, by the formulas of the CUDA C++
// Programming Guide's "Texture Fetching".
#pragma once

#include "texel.h"

namespace __lib {

// A place in a texture. An axis past its dimensions has the texel `slice` in depth, and else 0.
template <int dimensions> struct Place {
    float at[dimensions];
    int slice;
    // A cubemap's faces clamp, and have normalised coordinates, whatever the sampler says.
    bool is_face;
};

__device__ int layer_of(const Texture& t, int layer) { return min(max(layer, 0), t.size[2] - 1); }

// Where a direction meets the cube.
__device__ Place<2> on_cube(const Texture& t, float x, float y, float z, int layer) {
    if (t.sampler.seamlessCubemap != 0 && t.sampler.filterMode == cudaFilterModeLinear)
        __builtin_assert_fail("filtering across the faces of a cubemap is not supported yet");
    bool along_x = (fabs(x) > fabs(y)) & (fabs(x) > fabs(z));
    bool along_y = !along_x & (fabs(y) > fabs(z));
    float major = select(along_x, x, select(along_y, y, z));
    float u = select(along_x, flip_sign(-z, x), select(along_y, x, flip_sign(x, z)));
    float v = select(along_y, flip_sign(z, y), -y);
    int face = select(along_x, 0, select(along_y, 2, 4)) + (major < 0);
    int cube = min(max(layer, 0), t.size[2] / 6 - 1);
    return {{(u / fabs(major) + 1) / 2, (v / fabs(major) + 1) / 2}, 6 * cube + face, true};
}

// A coordinate in texels, with what to do past either edge.
struct Axis {
    float at;
    int size;
    cudaTextureAddressMode mode;

    // The texel that stands for `index`, which is at most one off the edge if the axis wraps.
    __device__ int texel(int index) const {
        int clamped = min(max(index, 0), size - 1);
        return select((mode == cudaAddressModeWrap) & (index != clamped), size - 1 - clamped,
                      clamped);
    }
    __device__ bool is_border(int index) const {
        return (mode == cudaAddressModeBorder) & ((u32)index >= (u32)size);
    }
};

template <int dimensions>
__device__ Axis axis_of(const Texture& t, const Place<dimensions>& place, int axis) {
    cudaTextureAddressMode mode =
        place.is_face ? cudaAddressModeClamp : t.sampler.addressMode[axis];
    float x = place.at[axis];
    if (place.is_face || t.sampler.normalizedCoords != 0) {
        float whole = floor(x), fraction = at_most(x - whole, 0x1.fffffep-1f);
        if (mode == cudaAddressModeWrap) x = fraction;
        if (mode == cudaAddressModeMirror)
            x = select(((int)whole & 1) != 0, 1 - fraction, fraction);
        x = mul_exact(x, (float)t.size[axis]);
    } else if (mode == cudaAddressModeWrap) {
        mode = cudaAddressModeClamp;
    }
    return {x, t.size[axis], mode};
}

// The hardware keeps eight bits of a weight.
__device__ float as_weight(float fraction) { return floor(mul_add(fraction, 256.0f, 0.5f)) / 256; }

// The texels around a place. `first` is the lowest, and `weight` belongs to the one after it.
template <int dimensions> struct Footprint {
    Axis axes[dimensions];
    int first[dimensions], slice;
    float weight[dimensions];

    // Texel centres are at halves, so filtering has an `offset` of 0.5.
    __device__ Footprint(const Texture& t, const Place<dimensions>& place, float offset)
        : slice(place.slice) {
        for (int i = 0; i < dimensions; i++) {
            axes[i] = axis_of(t, place, i);
            float x = at_least(at_most(axes[i].at - offset, 0x1p30f), -2.0f);
            first[i] = (int)floor(x);
            weight[i] = as_weight(x - floor(x));
        }
    }

    // Bit i of `corner` steps to the next texel along axis i.
    template <class T> __device__ Texel<T> read(const Texture& t, int corner) const {
        int index[3] = {0, 0, slice};
        bool is_border = false;
        for (int i = 0; i < dimensions; i++) {
            int wanted = first[i] + (corner >> i & 1);
            index[i] = axes[i].texel(wanted);
            is_border |= axes[i].is_border(wanted);
        }
        Texel<T> texel = read_texel<T>(t, index[0], index[1], index[2]);
        Texel<T> border = border_texel<T>(t);
        for (int i = 0; i < Texel<T>::count; i++)
            texel.channels[i] = is_border ? border.channels[i] : texel.channels[i];
        return texel;
    }

    __device__ float share(int corner) const {
        float product = 1;
        for (int i = 0; i < dimensions; i++)
            product *= select((corner >> i & 1) != 0, weight[i], 1 - weight[i]);
        return product;
    }
};

// A texel with no share adds nothing, even if it is infinite.
template <class T> __device__ void add_share(Texel<T>& sum, const Texel<T>& texel, float share) {
    for (int i = 0; i < Texel<T>::count; i++)
        sum.channels[i] =
            mul_add(select(share == 0, 0.0f, texel.channels[i]), share, sum.channels[i]);
}

template <class T, int dimensions>
__device__ Texel<T> sample(const Texture& t, const Place<dimensions>& place) {
    if constexpr (Texel<T>::is_float) {
        if (t.sampler.filterMode == cudaFilterModeLinear) {
            Footprint<dimensions> around(t, place, 0.5f);
            Texel<T> sum = {};
            for (int corner = 0; corner < 1 << dimensions; corner++)
                add_share(sum, around.template read<T>(t, corner), around.share(corner));
            return sum;
        }
    }
    return Footprint<dimensions>(t, place, 0).template read<T>(t, 0);
}

template <class T, int dimensions>
__device__ Texel<T> sample(const Texture& t, const Place<dimensions>& place, float level) {
    const cudaTextureDesc& sampler = t.sampler;
    level = fmax(level + sampler.mipmapLevelBias, sampler.minMipmapLevelClamp);
    level = fmax(fmin(fmin(level, sampler.maxMipmapLevelClamp), float(t.levels - 1)), 0.0f);
    if constexpr (Texel<T>::is_float) {
        bool blends = sampler.mipmapFilterMode == cudaFilterModeLinear;
        int first = (int)select(blends, level, level + 0.5f);
        float weight = select(blends, as_weight(level - first), 0.0f);
        Texel<T> sum = {};
        for (int next = 0; next <= blends; next++) {
            const Texture& one = (&t)[min(first + next, t.levels - 1)];
            add_share(sum, sample<T>(one, place), select(next == 0, 1 - weight, weight));
        }
        return sum;
    } else {
        return sample<T>((&t)[(int)(level + 0.5f)], place);
    }
}

// The level at which the longer of two steps across the screen covers one texel.
template <int dimensions, class Step>
__device__ float level_of(const Texture& t, const Step& across, const Step& down) {
    if (t.sampler.maxAnisotropy > 1)
        __builtin_assert_fail("anisotropic filtering is not supported yet: set `maxAnisotropy` to 1");
    float squares[2] = {};
    for (int i = 0; i < dimensions; i++) {
        float scale = t.sampler.normalizedCoords != 0 ? t.size[i] : 1;
        float a = ((const float*)&across)[i] * scale, b = ((const float*)&down)[i] * scale;
        squares[0] += a * a, squares[1] += b * b;
    }
    return log2(fmax(squares[0], squares[1])) / 2;
}

// One channel of the four texels that filtering would use, anticlockwise from (0, 1).
template <class T>
__device__ Texel<T> gather(const Texture& t, const Place<2>& place, int channel) {
    Footprint<2> around(t, place, 0.5f);
    Texel<T> result = {};
    for (int corner = 0; corner < 4; corner++) {
        Texel<T> texel = around.read<T>(t, corner);
        auto value = texel.channels[0];
        for (int i = 1; i < 4; i++) value = i == channel ? texel.channels[i] : value;
        int position = corner < 2 ? 3 - corner : corner - 2;
        for (int i = 0; i < 4; i++) result.channels[i] = i == position ? value : result.channels[i];
    }
    return result;
}

template <class T> __device__ Texel<T> fetch(const Texture& t, int x) {
    Texel<T> result = {};
    if ((u32)x < (u32)t.size[0]) result = read_texel<T>(t, x, 0, 0);
    return result;
}

}  // namespace __lib
