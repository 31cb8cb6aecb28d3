/** A device's allocations: how much is in use, and when each is freed. */

import type { Allocation, Driver } from "./driver.ts";
import { DeviceError, disposedError } from "./errors.ts";

/** An allocation, as the buffers and modules that share it hold it. */
export class Lease {
  readonly memory: Memory;
  readonly #claim: Claim;

  constructor(memory: Memory, claim: Claim) {
    this.memory = memory;
    this.#claim = claim;
    collected.register(this, claim, this);
  }

  /** Fails once it is freed. `what` names its holder. */
  get(what: string): Allocation {
    this.memory.check();
    if (!this.#claim.allocation) throw disposedError(what);
    return this.#claim.allocation;
  }

  /** Keeps it from the garbage collector, as something that JavaScript cannot see may use it. */
  pin(): void {
    collected.unregister(this);
  }

  free(): void {
    this.pin();
    this.#claim.release();
  }
}

/** The part of a lease that outlives it, so that what is never disposed of is freed in the end. */
interface Claim {
  allocation: Allocation | undefined;
  release(): void;
}

const collected = new FinalizationRegistry<Claim>((claim) => claim.release());

export class Memory {
  readonly #driver: Driver;
  readonly #limit: number;
  inUse = 0;
  allocations = 0;
  disposed = false;

  constructor(driver: Driver, limit: number) {
    this.#driver = driver;
    this.#limit = limit;
  }

  check(): void {
    if (this.disposed) throw disposedError("device");
  }

  /** `onFree` runs when the allocation is freed. It must not refer to the lease. */
  lease(size: number, contents?: Uint8Array, onFree?: () => void): Lease {
    this.check();
    if (this.inUse + size > this.#limit) {
      throw outOfMemory(size, `${this.inUse} of ${this.#limit} are in use`);
    }
    return new Lease(this, this.#claim(this.#driver.allocate(size, contents), size, onFree));
  }

  #claim(allocation: Allocation, size: number, onFree?: () => void): Claim {
    this.inUse += size;
    this.allocations++;
    const claim: Claim = {
      allocation,
      release: () => {
        if (!claim.allocation) return;
        claim.allocation = undefined;
        this.inUse -= size;
        this.allocations--;
        if (this.disposed) return;
        allocation.free();
        onFree?.();
      },
    };
    return claim;
  }
}

export function outOfMemory(size: number, why: string): DeviceError {
  const message = `out of device memory: ${size} bytes were asked for, and ${why}`;
  return new DeviceError("out-of-memory", message);
}
