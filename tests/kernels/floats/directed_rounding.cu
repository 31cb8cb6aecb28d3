// Each operation toward zero, up and down, with overflow and underflow. Values are from x86.
// launch: --grid 1 --block 1 three=3 big=-9007199254740993 f=zeros:7 d=zeros:5
// expect: f=[3, 3.00000024, 3,  -0.0, -0.0, -1.40129846e-45,  3.40282347e38, inf, 3.40282347e38,
//            -0.333333313, -0.333333313, -0.333333343,  1.73205078, 1.7320509, 1.73205078,
//            8.99999905, 9, 8.99999905,  -9.00719925e15, -9.00719925e15, -9.00720033e15]
// expect: d=[2.9999999999999996, 3, 2.9999999999999996,  0, 4.9406564584124654e-324, 0,
//            0.33333333333333331, 0.33333333333333337, 0.33333333333333331,
//            1.7320508075688772, 1.7320508075688774, 1.7320508075688772,
//            -9007199254740992, -9007199254740992, -9007199254740994]
#define MODES(name, ...) {name##_rz(__VA_ARGS__), name##_ru(__VA_ARGS__), name##_rd(__VA_ARGS__)}

__global__ void directed(float three, long long big, float3* f, double3* d) {
    f[0] = MODES(__fadd, three, 1e-30f);
    f[1] = MODES(__fmul, 1e-30f, -1e-30f);
    f[2] = MODES(__fmul, three, 3e38f);
    f[3] = MODES(__fdiv, -1, three);
    f[4] = MODES(__fsqrt, three);
    f[5] = MODES(__fmaf, three, three, -1e-30f);
    f[6] = MODES(__ll2float, big);
    d[0] = MODES(__dsub, three, 1e-300);
    d[1] = MODES(__dmul, 1e-300, 1e-300);
    d[2] = MODES(__drcp, three);
    d[3] = MODES(__dsqrt, three);
    d[4] = MODES(__ll2double, big);
}
