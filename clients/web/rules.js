/** What the command table says of each command: whether it is state, and where it goes in a frame. */

/** @typedef {import("./commands.js").Argument} Argument */
/** @typedef {(string | number)[]} Template A path into the game's state. A number stands for that argument. */
/**
 * @typedef {object} Rule
 * @property {Template} [slot] where it is kept, in place of the last command with the same slot
 * @property {Template[]} [forgets]
 * @property {string[]} [traits]
 * @property {number} [inner] for a command that holds another, the index of that one's address
 */

/** @type {Map<string, Rule>} */
const RULES = new Map([
  // generated: rules, by `make references`
  // generated: end
]);

/**
 * The command's rule, and its arguments with those that are parts of the address.
 * @param {string} address
 * @param {Argument[]} args
 * @returns {[Rule, Argument[]]}
 */
export function ruleOf(address, args) {
  const exact = RULES.get(address);
  if (exact) return [exact, args];
  const parts = address.replace(/\/+$/, "").split("/");
  for (const length of [3, 2]) {
    const rule = RULES.get(parts.slice(0, length).join("/").toLowerCase());
    const rest = parts.slice(length);
    if (rule) return [rule, [...(rest.length && rule.inner === 0 ? [`/${rest.join("/")}`] : rest), ...args]];
  }
  return [{}, args];
}

/**
 * Whether it, or the command that it holds, is one of which a packet may have only a few.
 * @param {string} address
 * @param {Argument[]} args
 * @returns {boolean}
 */
export function isSlow(address, args) {
  const [{ traits = [], inner = Infinity }, words] = ruleOf(address, args);
  return inner < words.length ? isSlow(String(words[inner]), words.slice(inner + 1)) : traits.includes("slow");
}

/**
 * The same for each way of writing a name or an id.
 * @param {Argument} name
 */
export const keyOf = (name) =>
  typeof name === "string"
    ? name
        .trim()
        .replace(/[\s_-]+/g, "-")
        .toLowerCase()
    : Number(name).toFixed(0);

/**
 * It ends before the first argument that was left out.
 * @param {Template} template
 * @param {Argument[]} args
 */
export function pathOf(template, args) {
  const path = [];
  for (const part of template) {
    if (typeof part === "number" && part >= args.length) break;
    path.push(typeof part === "number" ? keyOf(args[part]) : part);
  }
  return path;
}
