// Reading one texel, in whatever format it is stored, as a scalar or vector type T.
#pragma once

#include "../narrow/formats.h"
#include "layout.h"

namespace __lib {

template <class T, class = void> struct ChannelOf { typedef T type; };
template <class T> struct ChannelOf<T, std::void_t<decltype(std::declval<T>().x)>> {
    typedef decltype(std::declval<T>().x) type;
};

// A T, channel by channel.
template <class T> struct Texel {
    typedef typename ChannelOf<T>::type Channel;
    static constexpr int count = sizeof(T) / sizeof(Channel);
    static constexpr bool is_float = std::is_same_v<Channel, float>;

    alignas(T) Channel channels[count];

    __device__ T value() const { return *(const T*)channels; }
};

__device__ float from_srgb(float c) {
    return select(c <= 0.04045f, c / 12.92f, exp2(2.4f * log2((c + 0.055f) / 1.055f)));
}

// The bits of a channel, extended to a word.
__device__ int channel_bits(const Texture& t, const char* texel, int channel) {
    if (t.channel_bytes == 4) return ((const int*)texel)[channel];
    int bits = t.channel_bytes == 2 ? ((const ushort*)texel)[channel] : (u_char)texel[channel];
    int spare = select(t.kind == cudaChannelFormatKindSigned, 32 - 8 * t.channel_bytes, 0);
    return bits << spare >> spare;
}

__device__ float channel_as_float(const Texture& t, int bits, int channel) {
    if (t.channel_bytes == 4) return from_bits(bits);
    if (t.kind == cudaChannelFormatKindFloat) return Binary16::widen(bits);
    if (t.sampler.readMode == cudaReadModeElementType) return from_bits(bits);
    int digits = 8 * t.channel_bytes - (t.kind == cudaChannelFormatKindSigned);
    float unit = at_least((float)bits / (float)((1 << digits) - 1), -1.0f);
    if (t.sampler.sRGB != 0 && digits == 8 && channel < 3) unit = from_srgb(unit);
    return unit;
}

template <class T> __device__ Texel<T> read_texel(const Texture& t, u32 x, u32 y, u32 z) {
    typedef Texel<T> Result;
    // The usual case has a stride that the compiler knows, so neighbouring threads load together.
    if ((t.channels == Result::count) & (t.channel_bytes == sizeof(typename Result::Channel)))
        return *(const Result*)t.address(x * (u32)sizeof(T), y, z);

    Result result = {};
    const char* texel = t.address(x * t.channels * t.channel_bytes, y, z);
    for (int channel = 0; channel < min(t.channels, Result::count); channel++) {
        int bits = channel_bits(t, texel, channel);
        typename Result::Channel value = bits;
        if constexpr (Result::is_float) value = channel_as_float(t, bits, channel);
        for (int i = 0; i < Result::count; i++)
            result.channels[i] = i == channel ? value : result.channels[i];
    }
    return result;
}

template <class T> __device__ Texel<T> border_texel(const Texture& t) {
    Texel<T> result;
    for (int i = 0; i < Texel<T>::count; i++) result.channels[i] = t.sampler.borderColor[i];
    return result;
}

}  // namespace __lib
