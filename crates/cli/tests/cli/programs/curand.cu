// cuRAND's host API. The expected numbers are those of NVIDIA's library, version 10.3.10.
#define CUDA2WASM_ANY_POISSON
#include <curand.h>
#include <math.h>

#include <vector>

#include "expect.h"

#define DONE(...) EXPECT((__VA_ARGS__) == CURAND_STATUS_SUCCESS)

// The last number of each call, on one generator.
void series(curandRngType_t kind, std::vector<double> expected) {
    static double* room = managed<double>(150002);
    unsigned* bits = (unsigned*)room;
    float* floats = (float*)room;
    auto next = expected.begin();
    auto is = [&](auto* last, double tolerance) {
        double got = fetch(last), want = *next++;
        return fabs(got - want) <= tolerance || (printf("%.17g is not %.17g\n", got, want), false);
    };
    curandGenerator_t generator;
    DONE(curandCreateGenerator(&generator, kind));
    DONE(curandSetPseudoRandomGeneratorSeed(generator, 1234));
    DONE(curandSetGeneratorOffset(generator, 7));
    EXPECT(!curandGenerate(generator, bits, 5) && is(bits + 4, 0));
    EXPECT(!curandGenerateUniform(generator, floats, 300004) && is(floats + 300003, 1e-9));
    EXPECT(!curandGenerateUniformDouble(generator, room, 6) && is(room + 5, 0));
    EXPECT(!curandGenerateNormal(generator, floats, 10002, 0, 1) && is(floats + 10001, 1e-5));
    EXPECT(!curandGenerateNormalDouble(generator, room, 4, 0, 1) && is(room + 3, 1e-14));
    EXPECT(!curandGenerateLogNormal(generator, floats, 6, 1, 0.5f) && is(floats + 5, 1e-4));
    EXPECT(!curandGenerate(generator, bits, 9) && is(bits + 8, 0));
    DONE(curandSetPseudoRandomGeneratorSeed(generator, 99));
    EXPECT(!curandGenerate(generator, bits, 1) && is(bits, 0));
    DONE(curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_LEGACY));
    EXPECT(!curandGenerate(generator, bits, 5000) && is(bits + 4999, 0));
    DONE(curandDestroyGenerator(generator));
}

void on_the_host() {
    curandGenerator_t generator;
    std::vector<unsigned> numbers(10000);
    DONE(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    DONE(curandSetPseudoRandomGeneratorSeed(generator, 1234));
    DONE(curandGenerate(generator, numbers.data(), 3));
    EXPECT(numbers[0] == 624778773 && numbers[2] == 2363946744 && numbers[3] == 0);

    DONE(curandGeneratePoisson(generator, numbers.data(), numbers.size(), 4));
    double sum = 0;
    for (unsigned number : numbers) sum += number;
    EXPECT(fabs(sum / numbers.size() - 4) < 0.1);

    float odd[3];
    EXPECT(curandGenerateNormal(generator, odd, 3, 0, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    DONE(curandDestroyGenerator(generator));
    EXPECT(curandGenerateUniform(generator, odd, 3) == CURAND_STATUS_NOT_INITIALIZED);
}

int main() {
    series(CURAND_RNG_PSEUDO_XORWOW,
           {1004333919, 0.640390337, 0.16960490292274238, -0.262209058, -0.29810985728336936,
            5.39154816, 4002084677, 3242104581, 3428175802});
    series(CURAND_RNG_PSEUDO_MRG32K3A,
           {1521199185, 0.142765284, 0.28936350054037097, -0.031422779, -0.6701467415492947,
            11.65061, 4026407085, 1100598741, 666119886});
    series(CURAND_RNG_PSEUDO_PHILOX4_32_10,
           {1109236389, 0.89099133, 0.36653749020128085, 0.198118493, 1.3179137570347597,
            2.58872581, 2571142349, 907884908, 2653977902});
    on_the_host();
    return verdict();
}
