const buffers: Float64Array[] = [];
let lent = 0;

/**
 * Columns of numbers that one decision borrows and the next reuses. Fresh ones live outside
 * the heap, and allocating them for every request costs more than filling them.
 */
export const scratch = {
  /** Its contents are left over from earlier use. */
  column(length: number): Float64Array {
    let buffer = buffers[lent];
    if (!buffer || buffer.length < length) {
      buffer = new Float64Array(Math.ceil(length * 1.25));
      buffers[lent] = buffer;
    }
    lent++;
    return buffer.subarray(0, length);
  },

  /** Runs synchronous work, and takes back all that it borrowed. */
  during<T>(work: () => T): T {
    const before = lent;
    try {
      return work();
    } finally {
      lent = before;
    }
  },
};
