import { md5 } from '@noble/hashes/legacy.js';

/** Stands in for `node:crypto`, as far as pruning by hash bucket uses it. Browsers have no MD5. */
export function createHash(_algorithm: 'md5') {
  return {
    update(text: string) {
      const { buffer, byteOffset } = md5(new TextEncoder().encode(text));
      return { digest: () => ({ readUInt32BE: () => new DataView(buffer, byteOffset).getUint32(0) }) };
    },
  };
}
