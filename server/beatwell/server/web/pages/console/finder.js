/** A field that finds names in a list that is too long for a pad each. */

export const MOST_PADS = 120;

/**
 * The names that hold every word in the field, in any order.
 * @param {HTMLInputElement} field
 * @param {string[]} names
 */
export function found(field, names) {
  const words = field.value.toLowerCase().normalize().split(/[ _-]/).filter(Boolean);
  return words.length ? names.filter((name) => words.every((word) => name.includes(word))) : names;
}

/** @param {string[]} names */
export const moreText = (names) =>
  names.length > MOST_PADS ? `${(names.length - MOST_PADS).toLocaleString("en")} more: type a name to find one.` : "";
