// A class with members that only the host can use still has its layout.
// launch: --grid 1 --block 1 out=zeros:2
// expect: out=[60, 128]
#include <memory>
#include <string>
#include <vector>

struct Mesh {
    std::string name;
    std::vector<float> weights;
    std::vector<bool> flags;
    std::shared_ptr<int> shared;
    std::unique_ptr<int> owned;
    int count;
    __device__ int twice() const { return 2 * count; }
};

__global__ void host_members(int* out) {
    alignas(Mesh) int words[sizeof(Mesh) / 4];
    for (int i = 0; i < sizeof(Mesh) / 4; i++) words[i] = i;
    out[0] = reinterpret_cast<Mesh*>(words)->twice();
    out[1] = sizeof(Mesh);
}
