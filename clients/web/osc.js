/** OSC messages to and from bytes, in the three types that the server speaks: i, f and s. */

const SECONDS_1900_TO_1970 = 2208988800;

const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder();

/** The length of a string of `bytes` bytes with its terminator and padding. */
const padded = (bytes) => (bytes + 4) & ~3;

/** Whole numbers and booleans go as integers, which the server takes wherever it wants a number. */
function tagOf(value, address) {
  if (typeof value === "string") {
    if (value.includes("\0")) throw new TypeError(`${address}: text cannot hold a NUL character`);
    return "s";
  }
  if (typeof value === "boolean") return "i";
  if (typeof value === "number") return value === (value | 0) ? "i" : "f";
  throw new TypeError(`${address}: expected a number, a boolean or a string, not ${String(value)}`);
}

/**
 * @param {string} address
 * @param {Array<number | boolean | string>} args
 * @returns {Uint8Array}
 */
export function encode(address, args) {
  const values = [address, `,${args.map((value) => tagOf(value, address)).join("")}`, ...args];
  const fields = values.map((value) => (typeof value === "string" ? utf8Encoder.encode(value) : value));
  const sizes = fields.map((field) => (field instanceof Uint8Array ? padded(field.length) : 4));
  const packet = new Uint8Array(sizes.reduce((sum, size) => sum + size));
  const view = new DataView(packet.buffer);
  let offset = 0;
  fields.forEach((field, index) => {
    if (field instanceof Uint8Array) packet.set(field, offset);
    else if (tagOf(field, address) === "i") view.setInt32(offset, Number(field));
    else view.setFloat32(offset, field);
    offset += sizes[index];
  });
  return packet;
}

/**
 * @param {ArrayBuffer} buffer
 * @returns {{address: string, args: Array<number | string>} | null} null for what no Beatwell server sends
 */
export function decode(buffer) {
  const packet = new Uint8Array(buffer);
  const view = new DataView(buffer);
  let offset = 0;
  const readers = {
    i: () => view.getInt32((offset += 4) - 4),
    f: () => view.getFloat32((offset += 4) - 4),
    s() {
      const end = packet.indexOf(0, offset);
      if (end < 0) throw new RangeError("a string has no end");
      const text = utf8Decoder.decode(packet.subarray(offset, end));
      offset = padded(end);
      return text;
    },
  };
  try {
    const [address, tags] = [readers.s(), readers.s()];
    if (!address.startsWith("/") || !/^,[ifs]*$/.test(tags)) return null;
    return { address, args: Array.from(tags.slice(1), (tag) => readers[tag]()) };
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

/**
 * @param {Uint8Array[]} packets
 * @param {number} [unixSeconds] when it should be heard; without it, now
 * @returns {Uint8Array}
 */
export function encodeBundle(packets, unixSeconds) {
  const bundle = new Uint8Array(packets.reduce((size, packet) => size + 4 + packet.length, 16));
  const view = new DataView(bundle.buffer);
  bundle.set(utf8Encoder.encode("#bundle"));
  const now = unixSeconds === undefined;
  view.setBigUint64(8, now ? 1n : BigInt(Math.round((unixSeconds + SECONDS_1900_TO_1970) * 2 ** 32)));
  let offset = 16;
  for (const packet of packets) {
    view.setInt32(offset, packet.length);
    bundle.set(packet, offset + 4);
    offset += 4 + packet.length;
  }
  return bundle;
}
