// One step of the Adam optimiser, in place.
__global__ void adam_step(float *params, const float *grads, float *m, float *v, int n, int step,
                          float rate, float beta1, float beta2, float eps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;

    float grad = grads[i];
    m[i] = beta1 * m[i] + (1.0f - beta1) * grad;
    v[i] = beta2 * v[i] + (1.0f - beta2) * grad * grad;
    float m_hat = m[i] / (1.0f - powf(beta1, (float)step));
    float v_hat = v[i] / (1.0f - powf(beta2, (float)step));
    params[i] -= rate * m_hat / (sqrtf(v_hat) + eps);
}
