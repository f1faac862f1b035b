/** The standing notice of what is wrong, and the passing word of what has just happened. */

import { addToLog } from "./log.js";
import { byId, set } from "./widgets.js";

/** @import { State } from "./state.js" */

const TOAST_MS = 4000;

let toastTimer = 0;
/** @type {State["server"] | undefined} */
let before;

/**
 * @param {string} text
 * @param {"green" | "red"} colour
 */
export function toast(text, colour = "green") {
  set(byId("toast"), { textContent: text, className: colour });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => set(byId("toast"), { textContent: "" }), TOAST_MS);
}

/**
 * @param {State | undefined} state
 * @param {boolean | undefined} isLive
 * @returns {string[]} A title and a text, or nothing
 */
function trouble(state, isLive) {
  if (isLive === false) return ["No server.", "The controls are off until it is back. This page keeps trying."];
  if (state?.server.project_error) {
    return ["The last edit was not applied, and the old sound stays.", state.server.project_error];
  }
  if (state?.files?.bad_files) {
    const { bad_files, file_errors } = state.files;
    const more = bad_files > file_errors.length ? [`and ${bad_files - file_errors.length} more`] : [];
    return ["Some files cannot be played.", [...file_errors, ...more].join("\n")];
  }
  return [];
}

/**
 * @param {State | undefined} state
 * @param {boolean | undefined} isLive
 */
export function showNotices(state, isLive) {
  const [title = "", text = ""] = trouble(state, isLive);
  set(byId("notice"), { hidden: !title });
  set(byId("notice-title"), { textContent: title });
  set(byId("notice-text"), { textContent: text });
  const now = state?.server;
  if (now && before?.instance === now.instance && !now.project_error) {
    if (before.project_error || before.digest !== now.digest) {
      const news = before.project_error ? "The fix was applied." : "The edit was applied.";
      addToLog("heard", news);
      toast(news);
    }
  }
  before = now;
}
