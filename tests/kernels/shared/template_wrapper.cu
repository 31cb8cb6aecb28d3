// A template reaches dynamic shared memory through a conversion operator.
// launch: --kernel 'rotate<double>' --grid 1 --block 20 --shared 160 data=range:20
// expect: data[i] = (i + 1) % 20
// launch: --kernel 'rotate<short>' --grid 1 --block 20 --shared 40 data=range:20
// expect: data[i] = (i + 1) % 20
template <class T>
struct SharedMemory {
    __device__ inline operator T*() {
        extern __shared__ __align__(8) unsigned char raw[];
        return reinterpret_cast<T*>(raw);
    }
};

template <class T>
__global__ void rotate(T* data) {
    T* staged = SharedMemory<T>();
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = staged[(threadIdx.x + 1) % blockDim.x];
}
