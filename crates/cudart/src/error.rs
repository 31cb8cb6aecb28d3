//! CUDA's error codes, and each thread's last error.

use std::cell::Cell;
use std::ffi::CStr;

use cuda2wasm_format::Cause;
use cuda2wasm_runtime::Error;

use crate::c::{Char, In, Status, c_enum, calls};
use crate::context::Context;

pub(crate) type Result<T, E = cudaError> = std::result::Result<T, E>;

macro_rules! errors {
    ($($name:ident = $code:literal, $text:literal;)*) => {
        c_enum!(cudaError { $($name = $code),* });

        /// Each error's name, with a final zero, and its text.
        const TEXTS: &[(cudaError, &str, &CStr)] =
            &[$((cudaError::$name, concat!(stringify!($name), "\0"), $text)),*];
    };
}

// Programs have a `switch` over them all, so most are here only to be named.
errors! {
    cudaSuccess = 0, c"no error";
    cudaErrorInvalidValue = 1, c"invalid argument";
    cudaErrorMemoryAllocation = 2, c"out of memory";
    cudaErrorInitializationError = 3, c"initialization error";
    cudaErrorCudartUnloading = 4, c"driver shutting down";
    cudaErrorProfilerDisabled = 5, c"profiler disabled";
    cudaErrorProfilerNotInitialized = 6, c"the profiler has not been initialized";
    cudaErrorProfilerAlreadyStarted = 7, c"the profiler has already started";
    cudaErrorProfilerAlreadyStopped = 8, c"the profiler has already stopped";
    cudaErrorInvalidConfiguration = 9, c"invalid configuration argument";
    cudaErrorInvalidPitchValue = 12, c"invalid pitch argument";
    cudaErrorInvalidSymbol = 13, c"invalid device symbol";
    cudaErrorInvalidHostPointer = 16, c"invalid host pointer";
    cudaErrorInvalidDevicePointer = 17, c"invalid device pointer";
    cudaErrorInvalidTexture = 18, c"invalid texture reference";
    cudaErrorInvalidTextureBinding = 19, c"texture is not bound to a pointer";
    cudaErrorInvalidChannelDescriptor = 20, c"invalid channel descriptor";
    cudaErrorInvalidMemcpyDirection = 21, c"invalid copy direction for memcpy";
    cudaErrorAddressOfConstant = 22, c"invalid address of constant";
    cudaErrorTextureFetchFailed = 23, c"fetch from texture failed";
    cudaErrorTextureNotBound = 24, c"cannot fetch from a texture that is not bound";
    cudaErrorSynchronizationError = 25, c"incorrect use of __syncthreads()";
    cudaErrorInvalidFilterSetting = 26, c"linear filtering not supported for non-float type";
    cudaErrorInvalidNormSetting = 27, c"read as normalized float not supported for data type";
    cudaErrorMixedDeviceExecution = 28, c"device emulation mode and device execution mode cannot be mixed";
    cudaErrorNotYetImplemented = 31, c"feature not yet implemented";
    cudaErrorMemoryValueTooLarge = 32, c"memory size or pointer value too large to fit in 32 bit";
    cudaErrorStubLibrary = 34, c"the driver is a stub";
    cudaErrorInsufficientDriver = 35, c"CUDA driver version is insufficient for CUDA runtime version";
    cudaErrorCallRequiresNewerDriver = 36, c"the call needs a newer driver";
    cudaErrorInvalidSurface = 37, c"invalid surface reference";
    cudaErrorDuplicateVariableName = 43, c"two variables have one name";
    cudaErrorDuplicateTextureName = 44, c"two textures have one name";
    cudaErrorDuplicateSurfaceName = 45, c"two surfaces have one name";
    cudaErrorDevicesUnavailable = 46, c"CUDA-capable device(s) is/are busy or unavailable";
    cudaErrorIncompatibleDriverContext = 49, c"incompatible driver context";
    cudaErrorMissingConfiguration = 52, c"__global__ function call is not configured";
    cudaErrorPriorLaunchFailure = 53, c"unspecified launch failure in prior launch";
    cudaErrorLaunchMaxDepthExceeded = 65, c"launches are nested too deeply";
    cudaErrorLaunchFileScopedTex = 66, c"a nested launch uses a texture reference";
    cudaErrorLaunchFileScopedSurf = 67, c"a nested launch uses a surface reference";
    cudaErrorSyncDepthExceeded = 68, c"a kernel waits at too great a depth";
    cudaErrorLaunchPendingCountExceeded = 69, c"too many nested launches are pending";
    cudaErrorInvalidDeviceFunction = 98, c"invalid device function";
    cudaErrorNoDevice = 100, c"no CUDA-capable device is detected";
    cudaErrorInvalidDevice = 101, c"invalid device ordinal";
    cudaErrorDeviceNotLicensed = 102, c"the device has no licence";
    cudaErrorSoftwareValidityNotEstablished = 103, c"the runtime failed its self-test";
    cudaErrorStartupFailure = 127, c"startup failure in cuda runtime";
    cudaErrorInvalidKernelImage = 200, c"device kernel image is invalid";
    cudaErrorDeviceUninitialized = 201, c"invalid device context";
    cudaErrorMapBufferObjectFailed = 205, c"mapping of buffer object failed";
    cudaErrorUnmapBufferObjectFailed = 206, c"unmapping of buffer object failed";
    cudaErrorArrayIsMapped = 207, c"array is mapped";
    cudaErrorAlreadyMapped = 208, c"resource already mapped";
    cudaErrorNoKernelImageForDevice = 209, c"no kernel image is available for execution on the device";
    cudaErrorAlreadyAcquired = 210, c"resource already acquired";
    cudaErrorNotMapped = 211, c"resource not mapped";
    cudaErrorNotMappedAsArray = 212, c"resource not mapped as array";
    cudaErrorNotMappedAsPointer = 213, c"resource not mapped as pointer";
    cudaErrorECCUncorrectable = 214, c"uncorrectable ECC error encountered";
    cudaErrorUnsupportedLimit = 215, c"limit is not supported on this architecture";
    cudaErrorDeviceAlreadyInUse = 216, c"exclusive-thread device already in use by a different thread";
    cudaErrorPeerAccessUnsupported = 217, c"peer access is not supported between these two devices";
    cudaErrorInvalidPtx = 218, c"a PTX JIT compilation failed";
    cudaErrorInvalidGraphicsContext = 219, c"invalid graphics context";
    cudaErrorNvlinkUncorrectable = 220, c"uncorrectable NVLink error";
    cudaErrorJitCompilerNotFound = 221, c"there is no PTX compiler";
    cudaErrorUnsupportedPtxVersion = 222, c"unsupported version of PTX";
    cudaErrorJitCompilationDisabled = 223, c"compiling PTX is disabled";
    cudaErrorUnsupportedExecAffinity = 224, c"unsupported execution affinity";
    cudaErrorUnsupportedDevSideSync = 225, c"a kernel cannot wait for the device";
    cudaErrorContained = 226, c"the device has contained a fault";
    cudaErrorInvalidSource = 300, c"device kernel source is invalid";
    cudaErrorFileNotFound = 301, c"file not found";
    cudaErrorSharedObjectSymbolNotFound = 302, c"shared object symbol not found";
    cudaErrorSharedObjectInitFailed = 303, c"shared object initialization failed";
    cudaErrorOperatingSystem = 304, c"OS call failed or operation not supported on this OS";
    cudaErrorInvalidResourceHandle = 400, c"invalid resource handle";
    cudaErrorIllegalState = 401, c"the operation cannot be performed in the present state";
    cudaErrorLossyQuery = 402, c"the answer would lose information";
    cudaErrorSymbolNotFound = 500, c"named symbol not found";
    cudaErrorNotReady = 600, c"device not ready";
    cudaErrorIllegalAddress = 700, c"an illegal memory access was encountered";
    cudaErrorLaunchOutOfResources = 701, c"too many resources requested for launch";
    cudaErrorLaunchTimeout = 702, c"the launch timed out and was terminated";
    cudaErrorLaunchIncompatibleTexturing = 703, c"incompatible texturing mode";
    cudaErrorPeerAccessAlreadyEnabled = 704, c"peer access is already enabled";
    cudaErrorPeerAccessNotEnabled = 705, c"peer access has not been enabled";
    cudaErrorSetOnActiveProcess = 708, c"cannot set while device is active in this process";
    cudaErrorContextIsDestroyed = 709, c"context is destroyed";
    cudaErrorAssert = 710, c"device-side assert triggered";
    cudaErrorTooManyPeers = 711, c"too many peers";
    cudaErrorHostMemoryAlreadyRegistered = 712, c"part or all of the requested memory range is already mapped";
    cudaErrorHostMemoryNotRegistered = 713, c"pointer does not correspond to a registered memory region";
    cudaErrorHardwareStackError = 714, c"hardware stack error";
    cudaErrorIllegalInstruction = 715, c"an illegal instruction was encountered";
    cudaErrorMisalignedAddress = 716, c"misaligned address";
    cudaErrorInvalidAddressSpace = 717, c"operation not supported on this address space";
    cudaErrorInvalidPc = 718, c"invalid program counter";
    cudaErrorLaunchFailure = 719, c"unspecified launch failure";
    cudaErrorCooperativeLaunchTooLarge = 720, c"too many blocks in cooperative launch";
    cudaErrorTensorMemoryLeak = 721, c"tensor memory was not freed";
    cudaErrorNotPermitted = 800, c"operation not permitted";
    cudaErrorNotSupported = 801, c"operation not supported";
    cudaErrorSystemNotReady = 802, c"the system is not ready";
    cudaErrorSystemDriverMismatch = 803, c"the drivers' versions differ";
    cudaErrorCompatNotSupportedOnDevice = 804, c"the device has no forward compatibility";
    cudaErrorMpsConnectionFailed = 805, c"cannot connect to the MPS server";
    cudaErrorMpsRpcFailure = 806, c"a call to the MPS server failed";
    cudaErrorMpsServerNotReady = 807, c"the MPS server is not ready";
    cudaErrorMpsMaxClientsReached = 808, c"too many MPS clients";
    cudaErrorMpsMaxConnectionsReached = 809, c"too many MPS connections";
    cudaErrorMpsClientTerminated = 810, c"the MPS client has been terminated";
    cudaErrorCdpNotSupported = 811, c"dynamic parallelism is not supported";
    cudaErrorCdpVersionMismatch = 812, c"versions of dynamic parallelism are mixed";
    cudaErrorStreamCaptureUnsupported = 900, c"operation not permitted when stream is capturing";
    cudaErrorStreamCaptureInvalidated = 901, c"operation failed due to a previous error during capture";
    cudaErrorStreamCaptureMerge = 902, c"two captures would be merged";
    cudaErrorStreamCaptureUnmatched = 903, c"the capture was not initiated in this stream";
    cudaErrorStreamCaptureUnjoined = 904, c"capturing stream has unjoined work";
    cudaErrorStreamCaptureIsolation = 905, c"dependency created on uncaptured work in another stream";
    cudaErrorStreamCaptureImplicit = 906, c"the legacy stream would depend on a capturing stream";
    cudaErrorCapturedEvent = 907, c"operation not permitted on an event last recorded in a capturing stream";
    cudaErrorStreamCaptureWrongThread = 908, c"another thread began the capture";
    cudaErrorTimeout = 909, c"wait operation timed out";
    cudaErrorGraphExecUpdateFailure = 910, c"the graph update was not performed";
    cudaErrorExternalDevice = 911, c"a device outside CUDA has failed";
    cudaErrorInvalidClusterSize = 912, c"invalid cluster size";
    cudaErrorFunctionNotLoaded = 913, c"the function is not loaded";
    cudaErrorInvalidResourceType = 914, c"invalid resource type";
    cudaErrorInvalidResourceConfiguration = 915, c"invalid resource configuration";
    cudaErrorUnknown = 999, c"unknown error";
    cudaErrorApiFailureBase = 10000, c"api failure base";
}

const UNRECOGNIZED: &CStr = c"unrecognized error code";

thread_local! {
    static LAST: Cell<cudaError> = const { Cell::new(cudaError::cudaSuccess) };
}

impl Status for cudaError {
    const SUCCESS: Self = Self::cudaSuccess;

    fn returned(self) {
        LAST.set(self);
    }
}

impl From<Error> for cudaError {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } | Error::BufferLimit { .. } => {
                Self::cudaErrorMemoryAllocation
            }
            Error::HeapInUse => Self::cudaErrorInvalidValue,
            Error::Launch { .. } => Self::cudaErrorInvalidConfiguration,
            Error::Fault(fault) => match fault.cause {
                Cause::Access | Cause::StackOverflow => Self::cudaErrorIllegalAddress,
                Cause::Assert(_) => Self::cudaErrorAssert,
                Cause::Stopped => Self::cudaErrorLaunchTimeout,
                _ => Self::cudaErrorLaunchFailure,
            },
            _ => Self::cudaErrorUnknown,
        }
    }
}

/// Fails with `cudaErrorInvalidValue` unless the arguments are `valid`.
pub(crate) fn require(valid: bool) -> Result<()> {
    if valid { Ok(()) } else { Err(cudaError::cudaErrorInvalidValue) }
}

calls![cudaGetLastError, cudaPeekAtLastError, cudaGetErrorName, cudaGetErrorString];

pub(crate) fn cudaGetLastError() -> cudaError {
    let last = LAST.replace(cudaError::cudaSuccess);
    Context::sticky_error().unwrap_or(last)
}

fn cudaPeekAtLastError() -> cudaError {
    Context::sticky_error().unwrap_or(LAST.get())
}

fn cudaGetErrorName(error: cudaError) -> In<Char> {
    let name = TEXTS.iter().find(|row| row.0 == error).map(|row| row.1.as_bytes());
    In::text(name.and_then(|name| CStr::from_bytes_with_nul(name).ok()).unwrap_or(UNRECOGNIZED))
}

fn cudaGetErrorString(error: cudaError) -> In<Char> {
    In::text(TEXTS.iter().find(|row| row.0 == error).map_or(UNRECOGNIZED, |row| row.2))
}
