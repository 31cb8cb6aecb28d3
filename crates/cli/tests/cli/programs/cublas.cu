// cuBLAS and cuBLASLt against plain loops. The numbers are small integers, so products are exact.
#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <math.h>

#include <vector>

#include "expect.h"

#define DONE(...) EXPECT((__VA_ARGS__) == CUBLAS_STATUS_SUCCESS)

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr int m = 67, n = 70, k = 71, ld = 73, step = ld * ld, batch = 2;
cublasHandle_t handle;

template <class E> E* filled(int salt) {
    E* values = managed<E>(batch * step);
    for (int i = 0; i < batch * step; i++) values[i] = float((i * 7 + i / 11 + salt) % 5 - 2);
    return values;
}

template <class E> double at(const E* x, cublasOperation_t op, int row, int column) {
    return (float)(op == N ? x[column * ld + row] : x[row * ld + column]);
}

// Checks that `call` makes each element of `c` what `expected` gives, and leaves the gaps alone.
template <class E, class Call, class Expected>
bool changes(E* c, int count, double tolerance, Call call, Expected expected) {
    std::vector<double> want(batch * step);
    for (int i = 0; i < batch * step; i++) {
        int matrix = i / step, row = i % ld, column = i % step / ld;
        bool is_inside = matrix < count && row < m && column < n;
        want[i] = is_inside ? expected(matrix * step, row, column, (float)c[i]) : (float)c[i];
    }
    if (call() != CUBLAS_STATUS_SUCCESS || cudaDeviceSynchronize() != cudaSuccess) return false;
    for (int i = 0; i < batch * step; i++)
        if (!(fabs((float)c[i] - want[i]) <= tolerance)) return false;
    return true;
}

// What 2 * op(a) * op(b) - c is.
template <class In> auto product(const In* a, cublasOperation_t a_op, const In* b, cublasOperation_t b_op) {
    return [=](int start, int row, int column, double before) {
        double sum = 0;
        for (int p = 0; p < k; p++) sum += at(a + start, a_op, row, p) * at(b + start, b_op, p, column);
        return 2 * sum - before;
    };
}

template <class E, class Gemm> void each_transpose(Gemm gemm) {
    E *a = filled<E>(1), *b = filled<E>(2), alpha = 2.0f, beta = -1.0f;
    for (auto a_op : {N, T}) {
        for (auto b_op : {N, T}) {
            E* c = filled<E>(3);
            auto call = [&] { return gemm(handle, a_op, b_op, m, n, k, &alpha, a, ld, b, ld, &beta, c, ld); };
            EXPECT(changes(c, 1, 0, call, product(a, a_op, b, b_op)));
        }
    }
}

void batches() {
    float *a = filled<float>(1), *b = filled<float>(2), *c = filled<float>(3), alpha = 2, beta = -1;
    EXPECT(changes(c, batch, 0, [&] {
        return cublasSgemmStridedBatched(handle, T, N, m, n, k, &alpha, a, ld, step, b, ld, step, &beta, c, ld, step, batch);
    }, product(a, T, b, N)));
    float** lists = managed<float*>(3 * batch);
    for (int i = 0; i < batch; i++) lists[i] = a + i * step, lists[2 + i] = b + i * step, lists[4 + i] = c + i * step;
    EXPECT(changes(c, batch, 0, [&] {
        return cublasSgemmBatched(handle, N, T, m, n, k, &alpha, lists, ld, lists + 2, ld, &beta, lists + 4, ld, batch);
    }, product(a, N, b, T)));
    EXPECT(changes(c, 1, 0, [&] { return cublasSgeam(handle, T, N, m, n, &alpha, a, ld, &beta, c, ld, c, ld); },
                   [&](int, int row, int column, double before) { return 2 * at(a, T, row, column) - before; }));
    EXPECT(changes(c, 1, 0, [&] { return cublasSger(handle, m, n, &alpha, a, -2, b, 3, c, ld); },
                   [&](int, int row, int column, double before) { return before + 2 * a[2 * (m - 1 - row)] * b[3 * column]; }));
    EXPECT(cublasSgemm(handle, N, N, m, n, k, &alpha, a, m - 1, b, ld, &beta, c, ld) == CUBLAS_STATUS_INVALID_VALUE);
    EXPECT(cublasSgemm(nullptr, N, N, m, n, k, &alpha, a, ld, b, ld, &beta, c, ld) == CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT(cublasGemmEx(handle, N, N, m, n, k, &alpha, a, CUDA_C_32F, ld, b, CUDA_C_32F, ld, &beta, c, CUDA_C_32F, ld,
                        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_NOT_SUPPORTED);
}

template <class In, class Out, class Compute> void mixed(cudaDataType in, cudaDataType out, Compute compute) {
    In *a = filled<In>(1), *b = filled<In>(2);
    Out *c = filled<Out>(3), alpha = 2, beta = -1;
    EXPECT(changes(c, 1, 0, [&] {
        return cublasGemmEx(handle, T, N, m, n, k, &alpha, a, in, ld, b, in, ld, &beta, c, out, ld, compute, CUBLAS_GEMM_DEFAULT);
    }, product(a, T, b, N)));
}

void matrix_by_vector() {
    double *a = filled<double>(1), *x = filled<double>(2), alpha = 2, beta = 0;
    for (auto op : {N, T}) {
        int rows = op == N ? m : n, columns = op == N ? n : m;
        double* y = managed<double>(2 * rows);
        for (int i = 0; i < 2 * rows; i++) y[i] = NAN;
        DONE(cublasDgemv(handle, op, m, n, &alpha, a, ld, x, -1, &beta, y, 2));
        for (int row = 0; row < rows; row++) {
            double sum = 0;
            for (int p = 0; p < columns; p++) sum += at(a, op, row, p) * x[columns - 1 - p];
            EXPECT(fetch(y + 2 * row) == 2 * sum);
        }
    }
}

bool holds(const float* x, std::vector<float> expected) {
    std::vector<float> got(expected.size());
    return !cublasGetVector(got.size(), sizeof(float), x, 1, got.data(), 1) && got == expected;
}

void vectors() {
    float *x = managed<float>(4), *y = managed<float>(4), two = 2, zero = 0, one = 1, result;
    float spread[] = {3, 0, -4, 0, 4, 0, 1, 0};
    int place;
    DONE(cublasSetVector(4, sizeof(float), spread, 2, x, 1));
    EXPECT(!cublasScopy(handle, 4, x, 1, y, -1) && holds(y, {1, 4, -4, 3}));
    EXPECT(!cublasSaxpy(handle, 2, &two, x, 2, y, 1) && holds(y, {7, 12, -4, 3}));
    EXPECT(!cublasSscal(handle, 2, &two, y, 3) && holds(y, {14, 12, -4, 6}));
    EXPECT(!cublasSdot(handle, 4, x, 1, y, -1, &result) && result == 18 + 16 + 48 + 14);
    EXPECT(!cublasSasum(handle, 4, x, 1, &result) && result == 12);
    EXPECT(!cublasSnrm2(handle, 2, x, 1, &result) && result == 5);
    EXPECT(!cublasIsamax(handle, 4, x, 1, &place) && place == 2);
    EXPECT(!cublasIsamin(handle, 4, x, 1, &place) && place == 4);
    EXPECT(!cublasIsamax(handle, 0, x, 1, &place) && place == 0);
    EXPECT(cublasSasum(handle, 5000, x, 1, &result) == CUBLAS_STATUS_EXECUTION_FAILED);
    EXPECT(!cublasSswap(handle, 1, x, 1, y, 1) && holds(x, {14, -4}) && holds(y, {3, 12}));
    EXPECT(!cublasSrot(handle, 2, x, 1, y, 1, &zero, &one) && holds(x, {3, 12}) && holds(y, {-14, 4}));

    double *huge = managed<double>(2), norm;
    huge[0] = 3e300, huge[1] = 4e300;
    EXPECT(!cublasDnrm2(handle, 2, huge, 1, &norm) && fabs(norm / 5e300 - 1) < 1e-15);
}

// Each run of the graph finds the scalar that it has just computed: x *= x . x.
void scalars_on_the_device() {
    float *x = managed<float>(1), *scalar = managed<float>(1);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t run;
    *x = 2;
    OK(cudaStreamCreate(&stream));
    DONE(cublasSetStream(handle, stream));
    DONE(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    DONE(cublasSdot(handle, 1, x, 1, x, 1, scalar));
    DONE(cublasSscal(handle, 1, scalar, x, 1));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&run, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 2; i++) OK(cudaGraphLaunch(run, stream));
    EXPECT(fetch(x) == 512);
}

// `a` is transposed by the product, and `b` is stored by rows.
void with_epilogue() {
    float *a = filled<float>(1), *b = filled<float>(2), *c = filled<float>(3), *bias = filled<float>(4);
    float *aux = filled<float>(5), alpha = 2, beta = -1;
    cublasLtHandle_t lt;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a_layout, b_layout, c_layout;
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t best;
    cublasLtOrder_t by_rows = CUBLASLT_ORDER_ROW;
    int found = 0;
    auto set = [&](auto attribute, auto value) {
        return cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value);
    };
    DONE(cublasLtCreate(&lt));
    DONE(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    DONE(set(CUBLASLT_MATMUL_DESC_TRANSA, T));
    DONE(set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_AUX_BIAS));
    DONE(set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias));
    DONE(set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux));
    DONE(set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(ld)));
    EXPECT(set(CUBLASLT_MATMUL_DESC_TRANSB, 0.0) == CUBLAS_STATUS_INVALID_VALUE);
    DONE(cublasLtMatrixLayoutCreate(&a_layout, CUDA_R_32F, k, m, ld));
    cublasLtMatrixLayoutOpaque_t on_stack;
    DONE(cublasLtMatrixLayoutInit(b_layout = &on_stack, CUDA_R_32F, k, n, ld));
    DONE(cublasLtMatrixLayoutCreate(&c_layout, CUDA_R_32F, m, n, ld));
    DONE(cublasLtMatrixLayoutSetAttribute(b_layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &by_rows, sizeof by_rows));
    uint64_t rows = 0;
    DONE(cublasLtMatrixLayoutGetAttribute(a_layout, CUBLASLT_MATRIX_LAYOUT_ROWS, &rows, sizeof rows, nullptr));
    DONE(cublasLtMatmulPreferenceCreate(&preference));
    DONE(cublasLtMatmulAlgoGetHeuristic(lt, operation, a_layout, b_layout, c_layout, c_layout, preference, 1, &best, &found));
    EXPECT(rows == k && found == 1);

    auto into = [&](float* d) {
        return [&, d] {
            return cublasLtMatmul(lt, operation, &alpha, a, a_layout, b, b_layout, &beta, c, c_layout, d, c_layout,
                                  &best.algo, nullptr, 0, 0);
        };
    };
    auto sum = [&](int, int row, int column, double) {
        return product(a, T, b, T)(0, row, column, at(c, N, row, column)) + bias[row];
    };
    EXPECT(changes(aux, 1, 0, into(filled<float>(6)), sum));
    EXPECT(changes(c, 1, 1e-5, into(c), [&](int, int row, int column, double) {
        double x = sum(0, row, column, 0);
        return x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2;
    }));
    DONE(cublasLtMatmulDescDestroy(operation));
    EXPECT(into(c)() == CUBLAS_STATUS_INVALID_VALUE);
    DONE(cublasLtDestroy(lt));
}

void on_the_host() {
    cublasXtHandle_t xt;
    float a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 10, 100}, c[] = {1000, 2000}, one = 1;
    DONE(cublasXtCreate(&xt));
    DONE(cublasXtSgemm(xt, T, N, 2, 1, 3, &one, a, 3, b, 3, &one, c, 2));
    EXPECT(c[0] == 1321 && c[1] == 2654);
}

int main() {
    DONE(cublasCreate(&handle));
    each_transpose<float>(cublasSgemm);
    each_transpose<double>(cublasDgemm);
    each_transpose<half>(cublasHgemm);
    batches();
    mixed<nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F);
    mixed<signed char, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
    matrix_by_vector();
    vectors();
    with_epilogue();
    scalars_on_the_device();
    on_the_host();
    DONE(cublasDestroy(handle));
    return verdict();
}
