// An explicit instantiation is a kernel of the file, so it needs no --kernel.
// launch: --grid 1 --block 3 out=zeros:3
// expect: out=[0, 0.5, 1]
template <typename T>
__global__ void halves(T* out) { out[threadIdx.x] = T(threadIdx.x) / 2; }

template __global__ void halves<double>(double*);
