const LARGE_HEAP_BYTES = 100_000_000;

/**
 * With memory to spare, V8 lets its heap grow to four times what is in use before it collects. That is cheap for most
 * commands, and gigabytes on a lake of a million files, so a large heap is made to grow in smaller steps.
 */
export function keepLargeHeapTight(): void {
  const timer = setInterval(async () => {
    if (process.memoryUsage().heapUsed < LARGE_HEAP_BYTES) return;
    clearInterval(timer);
    (await import('node:v8')).setFlagsFromString('--heap-growing-percent=30');
  }, 500).unref();
}
