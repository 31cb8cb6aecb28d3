// Arguments are deduced through pointers, references, arrays and class templates.
// launch: --grid 1 --block 1 out=zeros:5
// expect: out=[8, 5, 3, 2, 7]
template <class T> struct Box { T item; };

template <class T> __device__ int pointee_size(const T*) { return sizeof(T); }
template <class T, int N> __device__ int length(T (&)[N]) { return N; }
template <class T> __device__ T unbox(const Box<T>& box) { return box.item; }
template <class To, class From> __device__ To convert(From from) { return (To)from; }
template <class T = int, int EXTRA = 3> __device__ int padded() { return sizeof(T) + EXTRA; }

__global__ void deduce(float* out) {
    double values[5] = {};
    Box<Box<short>> nested{{3}};
    out[0] = pointee_size(values), out[1] = length(values), out[2] = unbox(unbox(nested));
    out[3] = convert<int>(2.9), out[4] = padded<>();
}
