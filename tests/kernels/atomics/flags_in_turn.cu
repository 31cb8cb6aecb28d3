// Thread 0 goes on to the next flag only once that is set, which later threads do after the branch.
//
// launch: --kernel by_branch --grid 1 --block 40 flags=zeros:40 n=40
// path: scalar
// refused: waiting
// expect: flags=[1 x 40]
//
// launch: --kernel by_adding --grid 1 --block 40 flags=zeros:40 n=40
// path: scalar
// refused: waiting
// expect: flags=[1 x 40]
//
// launch: --kernel until_marked --grid 1 --block 40 flags=zeros:40 n=40
// path: scalar
// refused: waiting
// expect: flags=[1 x 39, 2]

__global__ void by_branch(int* flags, int n) {
    if (threadIdx.x == 0)
        for (int i = 1; i < n;)
            if (atomicCAS(&flags[i], 1, 1) == 1) i++;
    atomicExch(&flags[threadIdx.x], 1);
}

__global__ void by_adding(int* flags, int n) {
    if (threadIdx.x == 0)
        for (int* flag = flags + 1; flag < flags + n;) flag += atomicOr(flag, 0);
    atomicExch(&flags[threadIdx.x], 1);
}

__global__ void until_marked(int* flags, int n) {
    for (int i = 1; threadIdx.x == 0;) {
        int flag = atomicAdd(&flags[i], 0);
        if (flag == 2) break;
        i = (i + (flag != 0)) % n;
    }
    atomicExch(&flags[threadIdx.x], threadIdx.x == n - 1 ? 2 : 1);
}
