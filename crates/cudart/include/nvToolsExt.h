// NVTX, as it behaves when no tool is attached.
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;
typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum {
    NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE,
    NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum {
    NVTX_PAYLOAD_UNKNOWN, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, NVTX_PAYLOAD_TYPE_INT64,
    NVTX_PAYLOAD_TYPE_DOUBLE, NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, NVTX_PAYLOAD_TYPE_INT32,
    NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    union {
        const char* ascii;
        const wchar_t* unicode;
        nvtxStringHandle_t registered;
    } message;
} nvtxEventAttributes_t;

#define __NVTX(Result, result, name, ...) \
    static inline Result name(__VA_ARGS__) { return result; }
#define __NVTX_TEXT(Result, result, name, ...)                         \
    __NVTX(Result, result, name##A, ##__VA_ARGS__, const char* __text) \
    __NVTX(Result, result, name##W, ##__VA_ARGS__, const wchar_t* __text)
#define __NVTX_EVENT(Result, result, name)                                       \
    __NVTX_TEXT(Result, result, nvtx##name)                                      \
    __NVTX(Result, result, nvtx##name##Ex, const nvtxEventAttributes_t* __event) \
    __NVTX(Result, result, nvtxDomain##name##Ex, nvtxDomainHandle_t __domain,    \
           const nvtxEventAttributes_t* __event)

__NVTX_EVENT(void, , Mark)
__NVTX_EVENT(int, NVTX_NO_PUSH_POP_TRACKING, RangePush)
__NVTX_EVENT(nvtxRangeId_t, 0, RangeStart)
__NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxRangePop, void)
__NVTX(int, NVTX_NO_PUSH_POP_TRACKING, nvtxDomainRangePop, nvtxDomainHandle_t __domain)
__NVTX(void, , nvtxRangeEnd, nvtxRangeId_t __range)
__NVTX(void, , nvtxDomainRangeEnd, nvtxDomainHandle_t __domain, nvtxRangeId_t __range)
__NVTX(void, , nvtxDomainDestroy, nvtxDomainHandle_t __domain)
__NVTX(void, , nvtxInitialize, const void* __reserved)
__NVTX_TEXT(nvtxDomainHandle_t, 0, nvtxDomainCreate)
__NVTX_TEXT(nvtxStringHandle_t, 0, nvtxDomainRegisterString, nvtxDomainHandle_t __domain)
__NVTX_TEXT(void, , nvtxNameCategory, uint32_t __category)
__NVTX_TEXT(void, , nvtxNameOsThread, uint32_t __id)
__NVTX_TEXT(void, , nvtxNameCudaDevice, int __device)
__NVTX_TEXT(void, , nvtxNameCudaStream, const void* __stream)
__NVTX_TEXT(void, , nvtxNameCudaEvent, const void* __event)

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCudaStream nvtxNameCudaStreamA

#endif
