//! The headers that need no file. In each list, a final `*` matches any ending.

/// CUDA headers whose device side is all in the prelude.
const CUDA_IN_PRELUDE: &str = "builtin_types.h common_functions.h crt/* cuda.h cuda_runtime.h \
    cuda_runtime_api.h cuda_stdint.h device_atomic_functions.h device_double_functions.h \
    device_functions.h device_launch_parameters.h device_types.h driver_functions.h \
    driver_types.h host_config.h host_defines.h math_constants.h math_functions.h sm_11_* sm_12_* \
    sm_13_* sm_20_* sm_30_* sm_32_* sm_35_* sm_60_* sm_61_* vector_functions.h vector_types.h \
    cuda_surface_types.h cuda_texture_types.h surface_functions.h surface_indirect_functions.h \
    surface_types.h texture_fetch_functions.h texture_indirect_functions.h texture_types.h";

/// The other headers of the CUDA toolkit. Those that are not bundled are skipped.
const TOOLKIT: &str = "channel_descriptor.h cooperative_groups.h cooperative_groups/* cub/* \
    cuComplex.h cublas.h cublas_api.h cublas_v2.h cublasLt.h cublasXt.h cuda/* cudaEGL.h cudaGL.h \
    cudaProfiler.h cudaTypedefs.h cuda_awbarrier* cuda_bf16.h cuda_d3d* cuda_device_runtime_api.h \
    cuda_egl_interop.h cuda_fp16.h cuda_fp4.h cuda_fp6.h cuda_fp8.h cuda_gl_interop.h \
    cuda_occupancy.h cuda_pipeline.h cuda_pipeline_primitives.h cuda_profiler_api.h \
    cudnn.h cufft.h cufftXt.h cufftw.h cufile.h cupti.h \
    curand.h curand_kernel.h curand_mtgp32* cusolverDn.h cusolverRf.h cusolverSp* \
    cusolver_common.h cusparse.h cusparse_v2.h library_types.h mma.h nccl.h npp.h nppdefs.h \
    nppi.h npps.h nv/* nvJitLink.h nvToolsExt* nvfunctional nvjpeg.h nvml.h nvrtc.h nvtx3/* \
    thrust/*";

/// C headers whose device side is all in the prelude.
const C_IN_PRELUDE: &str = "assert.h float.h iso646.h limits.h math.h stdalign.h stdbool.h \
    stddef.h stdint.h";

/// The other C headers that C++ also has as `<cname>`.
const C: &str = "complex.h ctype.h errno.h fenv.h inttypes.h locale.h setjmp.h signal.h stdarg.h \
    stdio.h stdlib.h string.h tgmath.h time.h uchar.h wchar.h wctype.h";

const CPP: &str = "algorithm any array atomic barrier bit bits/* bitset charconv chrono codecvt \
    compare complex concepts condition_variable coroutine cxxabi.h deque exception execution \
    expected experimental/* ext/* filesystem format forward_list fstream functional future \
    initializer_list iomanip ios iosfwd iostream istream iterator latch limits list locale map \
    memory memory_resource mutex new numbers numeric optional ostream print queue random ranges \
    ratio regex scoped_allocator semaphore set shared_mutex source_location span sstream stack \
    stdexcept stop_token streambuf string string_view strstream syncstream system_error thread \
    tr1/* tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray \
    variant vector version";

const SYSTEM: &str = "aio.h alloca.h arpa/* byteswap.h conio.h cpuid.h direct.h dirent.h dlfcn.h \
    emmintrin.h endian.h err.h error.h execinfo.h fcntl.h features.h fnmatch.h getopt.h glob.h \
    grp.h ifaddrs.h immintrin.h intrin.h io.h libgen.h linux/* malloc.h memory.h mm_malloc.h \
    net/* netdb.h netinet/* nmmintrin.h numa.h omp.h pmmintrin.h poll.h process.h pthread.h pwd.h \
    regex.h sched.h search.h semaphore.h smmintrin.h spawn.h stdatomic.h strings.h sys/* \
    syslog.h termios.h threads.h tmmintrin.h unistd.h utime.h values.h windows.h Windows.h \
    x86intrin.h xmmintrin.h";

const PYTORCH: &str = "ATen/* c10/* THC/* torch/*";

const HOST_LIBRARIES: &str = "pybind11/* Python.h mpi.h EGL/* GL/* GLES* \
    GLFW/* GLUT/* OpenGL/* X11/* vulkan/* opencv/* opencv2/* gtest/*";

fn listed(list: &str, path: &str) -> bool {
    list.split(' ').any(|entry| match entry.strip_suffix('*') {
        // Many a project has a `cuda` folder of its own. The headers of libcu++ have no extension.
        Some(start @ "cuda/") => path.starts_with(start) && !path.contains('.'),
        Some(start) => path.starts_with(start),
        None => path == entry,
    })
}

/// `path`, and also `name.h` if it is `cname`.
pub fn spellings(path: &str) -> impl Iterator<Item = String> {
    let c_name = path.strip_prefix('c').map(|name| format!("{name}.h"));
    let c_name = c_name.filter(|name| listed(C_IN_PRELUDE, name) || listed(C, name));
    std::iter::once(path.into()).chain(c_name)
}

/// Whether it comes with NVIDIA's compiler.
pub fn is_from_toolkit(path: &str) -> bool {
    listed(CUDA_IN_PRELUDE, path) || listed(TOOLKIT, path)
}

/// Whether `torch.h` stands in for it.
pub fn is_from_pytorch(path: &str) -> bool {
    listed(PYTORCH, path)
}

/// Whether including it adds nothing that device code can use.
pub fn is_in_prelude(path: &str) -> bool {
    listed(CUDA_IN_PRELUDE, path) || spellings(path).any(|name| listed(C_IN_PRELUDE, &name))
}

/// Whether it can be left out, because its macros do not change what a kernel means.
pub fn is_skipped(path: &str) -> bool {
    let lists = [TOOLKIT, C, CPP, SYSTEM, PYTORCH, HOST_LIBRARIES];
    spellings(path).any(|name| lists.iter().any(|list| listed(list, &name)))
}
