// Where the engine has no `using`, compilers that lower it look for the registered symbol.
const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for("Symbol.dispose");

/** Something that holds resources until `dispose()`, or the end of a `using` block. */
export abstract class Resource {
  declare [Symbol.dispose]: () => void;

  static {
    this.prototype[DISPOSE as typeof Symbol.dispose] = function (this: Resource) {
      this.dispose();
    };
  }

  abstract dispose(): void;
}
