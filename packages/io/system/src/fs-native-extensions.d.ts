// Version 1.3.3 has no types. It is pinned because later versions find no binary on Alpine, and 1.6 crashes Node 20.
declare module 'fs-native-extensions' {
  /** Takes an exclusive lock, which lasts until the descriptor is closed. False if another descriptor has it. */
  export function tryLock(descriptor: number): boolean;
}
