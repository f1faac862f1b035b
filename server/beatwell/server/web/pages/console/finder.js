/** A field that finds names in a list that is too long for a pad each. */

import { spoken } from "../page.js";

export const MOST_PADS = 120;

/** @type {(text: string) => string} */
const plain = (text) => spoken(text.toLowerCase().replaceAll("_", " ").normalize());

/**
 * The names that hold every word in the field, in any order.
 * @param {HTMLInputElement} field
 * @param {string[]} names
 * @param {Record<string, string>} [titles] These are searched too
 */
export function found(field, names, titles) {
  const words = plain(field.value).split(" ").filter(Boolean);
  if (!words.length) return names;
  return names.filter((name) => {
    const text = titles?.[name] ? `${name} ${plain(titles[name])}` : name;
    return words.every((word) => text.includes(word));
  });
}

/** @param {string[]} names */
export const moreText = (names) =>
  names.length > MOST_PADS ? `${(names.length - MOST_PADS).toLocaleString("en")} more: type a name to find one.` : "";
