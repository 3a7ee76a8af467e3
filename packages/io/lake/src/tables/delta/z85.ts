const DIGITS = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';

/** ZeroMQ's base 85, in which Delta writes inline deletion vectors and the UUIDs of their files. */
export function decodeZ85(text: string): Buffer {
  if (text.length % 5 !== 0) throw new Error('it is not Z85');
  const bytes = Buffer.alloc((text.length / 5) * 4);
  for (let group = 0; group < text.length / 5; group++) {
    let word = 0;
    for (const character of text.slice(group * 5, group * 5 + 5)) {
      const digit = DIGITS.indexOf(character);
      if (digit < 0) throw new Error('it is not Z85');
      word = word * 85 + digit;
    }
    bytes.writeUInt32BE(word, group * 4);
  }
  return bytes;
}
