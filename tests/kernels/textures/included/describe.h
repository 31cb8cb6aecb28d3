// What a host does to make a texture object. A GPU's objects cannot be made this way.
#pragma once

static_assert(sizeof(__lib::Texture) == 120 && offsetof(__lib::Texture, sampler) == 40 &&
              offsetof(__lib::Texture, levels) == 112, "hosts rely on this layout");

template <class Channel>
__device__ constexpr __lib::Texture describe(Channel* texels, int channels, int3 size,
                                             cudaTextureDesc sampler = {}, int levels = 1) {
    unsigned row = size.x * channels * sizeof(Channel);
    auto kind = std::is_same_v<Channel, float> ? cudaChannelFormatKindFloat
                : std::is_signed_v<Channel>    ? cudaChannelFormatKindSigned
                                               : cudaChannelFormatKindUnsigned;
    return {texels, {size.x, size.y, size.z}, row, row * size.y, channels, sizeof(Channel), kind,
            sampler, levels};
}

__device__ constexpr cudaTextureDesc sampler(cudaTextureAddressMode mode, bool linear,
                                             bool normalized) {
    return {{mode, mode, mode}, linear ? cudaFilterModeLinear : cudaFilterModePoint,
            cudaReadModeElementType, 0, {-7}, normalized};
}

__device__ cudaTextureObject_t object(const __lib::Texture& texture) {
    return (cudaTextureObject_t)&texture;
}
