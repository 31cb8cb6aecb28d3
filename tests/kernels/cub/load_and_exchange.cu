// A guarded load, rearrangements and stores. What each thread held is written after its number.
// launch: --grid 1 --block 64 in=range:100 copy=zeros:128 striped=zeros:128 back=zeros:128
// expect: copy[i] = i < 100 ? i : i < 120 ? -1 : 0
// expect: striped[i] = i / 2 + i % 2 * 64 < 100 ? i / 2 + i % 2 * 64 : -1
// expect: back[i] = i < 28 ? -1 : 127 - i
#include <cub/cub.cuh>

__global__ void move(const int* in, int* copy, int* striped, int* back) {
    typedef cub::BlockLoad<int, 64, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE> Load;
    typedef cub::BlockStore<int, 64, 2, cub::BLOCK_STORE_TRANSPOSE> Store;
    typedef cub::BlockExchange<int, 64, 2> Exchange;
    __shared__ Load::TempStorage load;
    __shared__ Store::TempStorage store;
    __shared__ Exchange::TempStorage exchange[2];
    int t = threadIdx.x, items[2], moved[2], ranks[] = {127 - 2 * t, 126 - 2 * t};
    Load(load).Load(in, items, 100, -1);
    Store(store).Store(copy, items, 120);
    Exchange(exchange[0]).BlockedToStriped(items, moved);
    cub::StoreDirectBlocked(t, striped, moved);
    Exchange(exchange[1]).ScatterToStriped(items, ranks);
    cub::StoreDirectStriped<64>(t, back, items);
}
